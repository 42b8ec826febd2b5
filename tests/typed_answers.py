"""Random written answers, made of what students type and of whatever Markdown, HTML or TeX might take for markup."""

import random
import re
import unicodedata

# Each @ becomes a word that occurs nowhere else.
PIECES = r"""
    @ ¦ @ @ ¦ @<p @ @>@ ¦ @<b>@ ¦ @<@ and @>@ ¦ <@> ¦ </@> ¦ <@ @=@> ¦ <b>@</b> ¦ <i @>@</i> ¦ <p> ¦ </p> ¦ <br> ¦
    <style> ¦ </style> ¦ <script> ¦ <textarea> ¦ <title> ¦ <svg> ¦ <math> ¦ <select> ¦ <template> ¦ <pre> ¦
    </pre> ¦ <table> ¦ <tr><td> ¦ </td></tr></table> ¦ <div> ¦ </div> ¦ <details> ¦ </details> ¦ <p hidden>@</p> ¦
    <span style="display:none">@</span> ¦ <!-- @ ¦ --> ¦ <!-- @ --> ¦ <? @ ?> ¦ <!@ @> ¦ <![CDATA[ @ ]]> ¦
    <a href="@">@</a> ¦ <img src="@" alt="@"> ¦ <https://@> ¦ [@](@) ¦ [@](@ "@") ¦ ![@](@) ¦ ![@](@ "@") ¦
    [@][@] ¦ [ ¦ ] ¦ ]( ¦ ![ ¦ ) ¦ ↵↵[@]: @↵ ¦ ↵↵[@]: @ "@"↵↵ ¦ ↵``` @ @↵ ¦ ↵```↵ ¦ ↵~~~@↵ ¦ ` ¦ `@` ¦ * ¦ ** ¦
    _ ¦ ~~ ¦ &@; ¦ & ¦ ↵↵|@|@|↵|-|-|↵|@|@|@|@|↵ ¦ ↵|@|@|@| ¦ | ¦ ↵ ¦ ↵↵ ¦ ↵↵ ¦ ↵- ¦ ↵> ¦ ↵# ¦ ↵2. ¦ ↵---↵ ¦
    ↵↵    @ ¦ $ ¦ $$ ¦ $@$ ¦ $@ % @$ ¦ $\text{@ @}$ ¦ ↵$$↵@↵- @↵$$↵ ¦ $\frac{@}{$ ¦ \(@\) ¦ \[@=@\] ¦ $@ \\ @$ ¦
    { ¦ } ¦ % ¦ \$ ¦ \begin{align} @ &= @ \\ &= @ \end{align} ¦ \begin{cases} ¦ $\@{@}$
"""
_WORD = re.compile(r"zq[a-j]+z")


def answer(seed):
    chance = random.Random(seed)
    pieces = chance.choices([each.strip() for each in PIECES.split("¦")], k=14)
    text = "".join(piece + chance.choice(["", " ", " "]) for piece in pieces).replace("↵", "\n")
    words = (f"zq{seed}{at:02}z".translate(str.maketrans("0123456789", "abcdefghij")) for at in range(100))
    return re.sub("@", lambda _: next(words), text)


def missing(typed, shown):
    """The words that are not in what is shown. MathML spells a variable with letters of its own, such as 𝑧."""
    assert _WORD.search(typed)
    return sorted(set(_WORD.findall(typed)) - set(_WORD.findall(unicodedata.normalize("NFKC", shown))))
