"""What is known about Python's and the libraries' functions. Whatever is not listed is assumed to do more, not less."""

from __future__ import annotations

import builtins
from functools import lru_cache
from typing import NamedTuple

from .flow import COMPUTED, COPY, HOLDER, PAIRS, PART, SAME, UNKNOWN, Relation

# State that has no name in the program.
RANDOM, READS_FILES, WRITES_FILES, SETTINGS, NAMESPACE = "<random>", "<read>", "<write>", "<settings>", "<namespace>"


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


BUILTINS = frozenset(vars(builtins)) | _words("display get_ipython exit quit")
NUMBER_ATTRIBUTES = _words("shape size ndim dtype pi e inf nan newaxis float64 __name__")
DISPLAY_MODULES = _words("matplotlib mpl_toolkits seaborn plotly IPython selfcheck pprint time google")
_PURE_MODULES = _words("""builtins numpy scipy pandas pylab math cmath statistics fractions random itertools functools
    collections copy typing dataclasses enum abc numbers string re json csv datetime textwrap tqdm contextlib sympy""")
_SETTINGS_MODULES = _words("sys os warnings decimal locale importlib site gc signal threading resource __future__")
_HARMLESS = _words("""sys.exit sys.stdout sys.stderr sys.version sys.float_info sys.maxsize os._exit os.abort os.kill
    os.getpid os.system os.popen warnings.warn""")
_NAMESPACE = _words("""builtins.exec builtins.eval builtins.globals builtins.locals builtins.vars builtins.dir
    builtins.__import__ builtins.__builtins__ sys.modules sys._getframe __main__ inspect timeit cProfile doctest
    unittest""")
_SETTERS = _words("seterr seterrcall set_printoptions set_option setbufsize")

_DRAWS = _words("""seed rand randn randint random random_sample integers choice choices shuffle permutation permuted
    normal standard_normal multivariate_normal uniform binomial poisson exponential gauss randrange set_state""")
_GLOBAL_DRAWS = _words("""rvs sample resample bootstrap permutation_test monte_carlo_test differential_evolution
    basinhopping dual_annealing kmeans kmeans2""")
_GENERATORS = _words("default_rng RandomState Generator Random SeedSequence PCG64 MT19937")
_WRITERS = _words("""open save savez savez_compressed savetxt savemat savefig imsave tofile dump memmap to_csv to_json
    to_pickle to_excel to_parquet write_text write_bytes mkdir touch unlink rename""")
_READERS = (
    "open",
    "load",
    "read",
    "genfromtxt",
    "fromfile",
    "imread",
    "memmap",
    "exists",
    "is_file",
    "glob",
    "iterdir",
)
_ITERATORS = _words("""iter map filter zip enumerate reversed open reader DictReader finditer nditer ndenumerate ndindex
    defaultdict tqdm iterrows itertuples __iter__""")
_CHANGE_ARGUMENTS = _words("""shuffle put place putmask put_along_axis copyto fill_diagonal at setattr delattr dump
    readinto writer DictWriter update_wrapper""")
_PLACE_OF_OUT = {
    **dict.fromkeys(
        _words("exp expm1 log log1p log2 log10 sqrt square abs absolute negative sign tanh expit floor ceil"), 1
    ),
    **dict.fromkeys(
        _words("add subtract multiply divide true_divide power maximum minimum dot matmul logaddexp round"), 2
    ),
    **dict.fromkeys(_words("clip cumsum cumprod sum mean take"), 3),
}
CHANGED_KEYWORDS = _words("out output file random_state seed rng")
IN_PLACE_KEYWORDS = ("inplace", "copy", "overwrite")

CHANGING_METHODS = _DRAWS | _words("""append appendleft extend insert pop popleft popitem remove clear sort reverse
    update add discard setdefault fill resize put write send readline __next__ __setitem__ __delitem__ __iadd__
    __setattr__""")
_RESULTS: dict[str, tuple[Relation, ...]] = {
    **dict.fromkeys(
        _words("""print len range int float str repr bool isinstance input format zeros ones empty zeros_like ones_like
            eye arange linspace plot scatter hist bar contour contourf imshow axvline axhline fill_between errorbar
            legend count index join startswith endswith strip lower upper"""),
        (),
    ),
    **dict.fromkeys(
        _words("""abs round pow any all mean std var median prod dot matmul outer exp log log1p sqrt square sign tanh
            expit logaddexp logsumexp clip where maximum minimum argmax argmin argsort cumsum unique norm inv pinv solve
            lstsq det cov hstack vstack column_stack concatenate stack deepcopy isclose allclose pdf logpdf pmf logpmf
            cdf ppf describe info value_counts corr isna isnull nonzero trace"""),
        (COMPUTED,),
    ),
    **dict.fromkeys(
        _words("list tuple set frozenset sorted reversed iter filter copy array tolist flatten astype keys values"),
        (COPY,),
    ),
    **dict.fromkeys(_words("zip enumerate items"), (PAIRS,)),
    **dict.fromkeys(
        _words("asarray reshape ravel squeeze transpose atleast_1d atleast_2d to_numpy head tail tqdm"), (SAME,)
    ),
    **dict.fromkeys(_words("get item next max min"), (SAME, PART)),
    "sum": ((1, 1),),
    "dict": (COPY, HOLDER, (1, 1)),
}
_READING_METHODS = frozenset(_RESULTS) | _words("split replace groupby apply map drop dropna fillna sort_values view")


class Behaviour(NamedTuple):
    states: frozenset[str] = frozenset()
    result: tuple[Relation, ...] = (UNKNOWN,)  # to the arguments and the receiver
    iterator: bool = False  # merely using the result may change it
    changes_arguments: bool = False
    changes_receiver: bool = False
    place_of_out: int | None = None


@lru_cache(maxsize=4096)
def method(name: str) -> Behaviour:
    """What a method or function of this name does, on whatever object or in whatever well-known module."""
    states = {
        RANDOM: name in _GLOBAL_DRAWS,
        WRITES_FILES: name in _WRITERS,
        READS_FILES: name.startswith(_READERS),
        SETTINGS: name in _SETTERS,
    }
    return Behaviour(
        frozenset(state for state, applies in states.items() if applies),
        (COPY, PART) if name in _DRAWS else _RESULTS.get(name, (UNKNOWN,)),
        name in _ITERATORS,
        name in _CHANGE_ARGUMENTS,
        name not in _READING_METHODS,
        _PLACE_OF_OUT.get(name),
    )


@lru_cache(maxsize=4096)
def function(dotted: str) -> Behaviour:
    """What calling this imported or built-in name does."""
    parts = dotted.split(".")
    module, name, head = parts[0], parts[-1], ".".join(parts[:2])
    known = method(name)
    if module in _NAMESPACE or head in _NAMESPACE or dotted == "builtins":
        return Behaviour(frozenset([NAMESPACE]))
    if module in DISPLAY_MODULES or head in _HARMLESS:
        return Behaviour(known.states, ())
    if head == "os.path":
        return Behaviour(frozenset([READS_FILES]), ())
    if module in _SETTINGS_MODULES:
        return Behaviour(frozenset([SETTINGS, READS_FILES]))
    if module not in _PURE_MODULES:
        return Behaviour(frozenset([RANDOM, READS_FILES, WRITES_FILES]), iterator=True, changes_arguments=True)
    if ("random" in parts and name not in _GENERATORS) or (module == "pylab" and name in _DRAWS):
        return known._replace(states=known.states | {RANDOM})
    if len(parts) > 2 and parts[1] in BUILTINS | {"ndarray"} and name in CHANGING_METHODS:  # list.append(xs, 1)
        return known._replace(changes_arguments=True)
    return known._replace(iterator=True) if module == "itertools" else known
