"""Wrong answers that come from a misconception. A slip of the fingers needs no entry: the grader marks it in the code.

A student is matched to a mistake by values alone, and very different code can give the same values. So each sentence
first says what the values are, and then gives the idea. None says what the student wrote.
"""
