"""The names of the built-in methods. A method's module is imported when it is first named."""

import importlib

SELECTIONS = {
    "lexicase": "selection:Lexicase",
    "tournament": "selection:Tournament",
    "epsilon_lexicase": "methods.epsilon:EpsilonLexicase",
    "batch_lexicase": "methods.batch:BatchLexicase",
    "dalex": "methods.dalex:DALex",
    "plexicase": "methods.plexicase:Plexicase",
    "fitness_sharing": "methods.sharing:FitnessSharing",
    "novelty": "methods.novelty:Novelty",
    "novelty_lexicase": "methods.novelty:NoveltyLexicase",
    "clustered_objectives": "methods.objectives:ClusteredObjectives",
}

SCHEDULES = {
    "all": "cases:AllCases",
    "sampled": "cases:Sampled",
    "icdgp": "methods.counterexamples:InformalCDGP",
    "downsampled": "methods.downsampling:DownSampled",
    "informed": "methods.downsampling:InformedDownSampled",
}


def method_at(place: str) -> type:
    module, name = place.split(":")
    return getattr(importlib.import_module(f"evosynth.search.{module}"), name)


def place_of(kind: type) -> str:
    return f"{kind.__module__.removeprefix('evosynth.search.')}:{kind.__qualname__}"
