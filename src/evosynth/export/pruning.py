"""Drop what cannot change a function's result. Unlike tidying, this takes it that nothing raises and loops end."""

from collections import Counter
from dataclasses import replace

from evosynth.export import ir


def prune(function: ir.Function) -> ir.Function:
    body = _pruned(function.body, set())[0]
    mentions = Counter([*function.parameters, *_mentioned(body)])
    return replace(function, body=_pruned(_without_copies(body, mentions), set())[0])


def _mentioned(block: ir.Block) -> list[ir.Variable]:
    return ir.reads(block) + ir.writes(block)


def _without_copies(block: ir.Block, mentions: Counter[ir.Variable]) -> ir.Block:
    """Where a variable is built up only to be copied into another, build up that other."""
    done: ir.Block = ()
    for statement in block:
        if isinstance(statement, ir.Assign) and isinstance(source := statement.value, ir.Variable):
            start = next((at for at, earlier in enumerate(done) if source in ir.writes((earlier,))), len(done))
            span = _mentioned(done[start:])
            if span.count(source) + 1 == mentions[source] and statement.target not in span:
                mentions[statement.target] += span.count(source) - 1
                done = done[:start] + ir.renamed(done[start:], {source: statement.target})
                continue
        done += (ir.with_blocks(statement, lambda inner: _without_copies(inner, mentions)),)
    return done


def _pruned(block: ir.Block, needed: set[ir.Variable]) -> tuple[ir.Block, set[ir.Variable]]:
    """`needed` is what is read after the block. Also gives what is needed before it."""
    kept: list[ir.Statement] = []
    for statement in reversed(block):
        remaining, needed = _statement(statement, needed)
        kept += reversed(remaining)
    return tuple(reversed(kept)), needed


def _statement(statement: ir.Statement, needed: set[ir.Variable]) -> tuple[ir.Block, set[ir.Variable]]:
    own = {node for head in ir.heads(statement) for node in ir.walk(head) if isinstance(node, ir.Variable)}
    match statement:
        case ir.Assign(target):
            return ((statement,), needed - {target} | own) if target in needed else ((), needed)
        case ir.If(condition, body, otherwise):
            (body, for_body), (otherwise, for_otherwise) = _pruned(body, needed), _pruned(otherwise, needed)
            if _alike(body, otherwise, needed):
                return body, for_body
            ending: ir.Block = ()
            while body and otherwise and body[-1] == otherwise[-1]:
                body, otherwise, ending = body[:-1], otherwise[:-1], (body[-1], *ending)
            return (ir.If(condition, body, otherwise), *ending), for_body | for_otherwise | own
        case ir.For() | ir.While():
            if needed.isdisjoint(ir.writes(statement.body)):
                return (), needed
            around = needed | own if isinstance(statement, ir.While) else needed
            while True:
                body, before = _pruned(statement.body, around)
                if before <= around:
                    return (replace(statement, body=body),), around | own
                around = around | before
    return (statement,), needed | own


def _alike(first: ir.Block, second: ir.Block, needed: set[ir.Variable]) -> bool:
    """Equal but for the names of their own variables."""
    left, right = (
        [each for each in dict.fromkeys(ir.writes(block)) if each not in needed] for block in (first, second)
    )
    return len(left) == len(right) and first == ir.renamed(second, dict(zip(right, left, strict=True)))
