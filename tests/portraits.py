"""One point's portrait, without a stored table."""

from pathlib import Path

from cmlib.sweeps.points import completed_points, listed_points
from cmlib.sweeps.recipe import Recipe


def portrait_of(system, point, **settings):
    recipe = Recipe.build(system, settings, 0, Path())
    batch = recipe.batch(completed_points(recipe, listed_points(recipe, [point])))
    return recipe.system.portrait(batch, recipe.settings)
