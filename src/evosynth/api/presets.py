"""Named groups of settings."""

from typing import Any

_PUBLISHED_PUSH = {"engine": "push", "population": 1000, "selection": "lexicase", "cases": "all", "restarts": False}

PRESETS: dict[str, dict[str, Any]] = {
    "default": {},
    # Nordin and Banzhaf (1995) name no selection method.
    "cgps": {
        "engine": "cgps",
        "population": 1000,
        "selection": {"name": "tournament", "size": 4},
        "cases": "all",
        "restarts": False,
    },
    "regression": {
        "engine": "cgps",
        "numbers": "float64",
        "fit_constants": True,
        "selection": "epsilon_lexicase",
        "cases": {"name": "sampled", "size": 16, "counterexamples": 0},
        "restarts": {"generations": 60},
        "max_length": 20,
        "crossover_rate": 0.5,
        "mutation_rate": 0.9,
    },
    # Table 1 of Helmuth, McPhee and Spector (2016).
    "helmuth2016": {
        **_PUBLISHED_PUSH,
        "instruction_set": "march2016",
        "max_genome_size": 800,
        "max_initial_genome_size": 400,
        "variation": [
            {"weight": 0.2, "operators": ["alternation"]},
            {"weight": 0.2, "operators": ["uniform_mutation"]},
            {"weight": 0.1, "operators": ["close_mutation"]},
            {"weight": 0.5, "operators": ["alternation", "uniform_mutation"]},
        ],
    },
    "psb2": {**_PUBLISHED_PUSH, "variation": "umad"},
    # Helmuth, Spector and Pantridge (2020) name no operators, and try additions every 25, 50 and 100 generations.
    "icdgp": {**_PUBLISHED_PUSH, "variation": "umad", "cases": {"name": "icdgp", "every": 50}},
}
