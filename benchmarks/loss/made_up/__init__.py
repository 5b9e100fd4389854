"""Made-up sites. Each is a function that fills in a Plan, and is named after that function."""

from functools import partial

from benchmarks.loss.made_up import archives, obstacles, parameters, pictures, texts, traps
from benchmarks.loss.made_up.plan import serve

SITES = {
    shape.__name__.replace("_", "-"): partial(serve, shape)
    for module in (pictures, archives, parameters, obstacles, texts, traps)
    for shape in module.SHAPES
}
