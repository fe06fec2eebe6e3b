"""A Push program as Python that does what the machine does: its stacks, its limits and the instructions it uses."""

import ast
import re
import textwrap
from collections.abc import Iterator

from evosynth.core.types import Type
from evosynth.export import ir
from evosynth.export.names import choose_names
from evosynth.export.push_answers import reading
from evosynth.export.push_helpers import names_in, with_helpers
from evosynth.problem.hints import Binding, Source
from evosynth.push.instructions.definition import ARGUMENTS, Clause
from evosynth.push.instructions.table import INSTRUCTIONS
from evosynth.push.native.memory import STACKS
from evosynth.push.task import Wiring
from evosynth.push.tree import Call, Item, tokens

_MAX_BRACKETS = 40  # Python's parser allows 200
_STATE = {"tags": "{}", "slots": "{}", "output": "''", "unread": "file_text(inputs)"}
_MACHINE = '''
{program}
STEP_LIMIT = {step_limit}

def run_push({arguments}):
    """Run PROGRAM for at most STEP_LIMIT steps. The top of a stack is its last item."""
    inputs = [{inputs}]
{state}
    stacks = {stacks}

    def push_literal(item):
        for name, stack in stacks.items():
            if name.startswith(item.stack):
                stack.append(item.value)

    exec_stack.append(PROGRAM)
    for _ in range(STEP_LIMIT):
        if not exec_stack:
            break
        item = exec_stack.pop()
        if isinstance(item, tuple):
            exec_stack.extend(reversed(item))
        elif isinstance(item, Literal):
            push_literal(item)
{instructions}
    return {answers}
'''


def write_faithful(program: Item, wiring: Wiring, name: str) -> str:
    """Valid source, which `lay_out` makes fit for people."""
    columns = wiring.signature.inputs
    parameters = {ir.Variable(number, column.type): column.name for number, column in enumerate(columns)}
    names = choose_names(ir.Function(parameters, (ir.Return(()),)), ["run_push", "run_push_"])
    typed = ", ".join(f"{names[parameter]}: {parameter.type.hint}" for parameter in parameters)
    hints = [column.type.hint for column in wiring.signature.outputs]
    result = hints[0] if len(hints) == 1 else f"tuple[{', '.join(hints)}]"
    call = f"run_push{'_' * (name == 'run_push')}({', '.join(names.values())})"
    return f"{with_helpers(_machine(program, wiring), name)}\n\ndef {name}({typed}) -> {result}:\n    return {call}\n"


def _machine(program: Item, wiring: Wiring) -> str:
    cases = "\n".join(_case(name, clause) for name in _instructions(program) for clause in INSTRUCTIONS[name].clauses)
    instructions = "else:\n    match item.name:\n" + textwrap.indent(cases, " " * 8) if cases else ""
    used = names_in([ast.parse(f"if 0: pass\n{instructions}\nexec_stack, {answers(wiring)}")])
    stacks = [stack for stack in STACKS if f"{stack}_stack" in used]
    state = {f"{stack}_stack": "[]" for stack in stacks} | _STATE | {"max_points": str(wiring.limits.max_points)}
    arguments = {f"argument{number}": column.type for number, column in enumerate(wiring.signature.inputs, 1)}
    inputs = [_input(argument, kind) for argument, kind in arguments.items()]
    return _MACHINE.format(
        program="\n".join(_assignments(program)),
        arguments=", ".join(arguments),
        inputs=", ".join(inputs[::-1] if wiring.binding is Binding.REVERSED else inputs),
        state="\n".join(f"    {variable} = {value}" for variable, value in state.items() if variable in used),
        stacks="{" + ", ".join(f"{stack!r}: {stack}_stack" for stack in stacks if stack != "exec") + "}",
        instructions=textwrap.indent(instructions, " " * 8),
        answers=answers(wiring),
        step_limit=wiring.limits.step_limit,
    )


def _instructions(program: Item) -> list[str]:
    """Those that it holds, and those that they leave on the exec stack."""
    found: set[str] = set()
    pending = [token.name for token in tokens(program) if isinstance(token, Call)]
    while pending:
        if (name := pending.pop()) not in found:
            found.add(name)
            for clause in INSTRUCTIONS[name].clauses:
                pending += re.findall(r"Call\('([^']+)'", " ".join(value.python for value in clause.values))
    return sorted(found)


def _case(name: str, clause: Clause) -> str:
    takes, stacks = clause.takes, dict.fromkeys(clause.takes)
    tests = [f"len({s}_stack) >= {takes.count(s)}" if takes.count(s) > 1 else f"{s}_stack" for s in stacks]
    if clause.when:
        peeks = {ARGUMENTS[at]: f"{stack}_stack[-{takes[at:].count(stack)}]" for at, stack in enumerate(takes)}
        tests.append(f"({_filled(clause.when.python, peeks)})")
    effects = [
        f"output += {value.python}" if stack == "output" else f"{stack}_stack.append(({value.python}))"
        for stack, value in zip(clause.gives, clause.values, strict=True)
    ]
    effects += [clause.then.python] if clause.then else []
    needed = names_in(map(ast.parse, effects))
    pops = [
        f"{ARGUMENTS[at]} = " * (ARGUMENTS[at] in needed) + f"{stack}_stack.pop()" for at, stack in enumerate(takes)
    ]
    body = _filled("\n".join([*reversed(pops), *effects]), {}) or "pass"
    return f"case {name!r}{' if ' * bool(tests)}{' and '.join(tests)}:\n{textwrap.indent(body, '    ')}"


def _filled(spelling: str, values: dict[str, str]) -> str:
    module, values = ast.parse(spelling), {"operand": "item.operand", **values}
    for node in ast.walk(module):
        if isinstance(node, ast.Name):
            node.id = values.get(node.id, node.id)
    return ast.unparse(module)


def _assignments(program: Item) -> Iterator[str]:
    """Blocks that lie too deep for the parser get names of their own."""
    blocks: list[list[str]] = [[]]
    for number, token in enumerate(tokens(program)):
        if token == "(":
            blocks.append([])
        elif token == ")":
            text = f"({''.join(f'{item}, ' for item in blocks.pop())})"
            if len(blocks) % _MAX_BRACKETS == 0:
                yield f"BLOCK_{number} = {text}"
                text = f"BLOCK_{number}"
            blocks[-1].append(text)
        elif isinstance(token, Call):
            blocks[-1].append(f"Call({token.name!r}{f', {token.operand}' * (token.operand is not None)})")
        elif not isinstance(token, str):
            blocks[-1].append(f"Literal({token.stack!r}, {token.value!r})")
    yield f"PROGRAM = {blocks[0][0]}"


def _input(argument: str, kind: Type) -> str:
    value = {Type.FLOAT: f"float({argument})", Type.FLOATS: f"list(map(float, {argument}))"}.get(kind, argument)
    return f"literal({STACKS[kind]!r}, {value})"


def answers(wiring: Wiring) -> str:
    """The spelling of the result, in the variables of the machine."""
    return ", ".join(_answer(wiring, output) for output in range(len(wiring.sources)))


def _answer(wiring: Wiring, output: int) -> str:
    stack, place = STACKS[wiring.signature.outputs[output].type], wiring.place(output)
    return {
        Source.STACK: f"from_stack({stack}_stack, {place}, {stack!r})",
        Source.SLOT: f"from_slot(slots.get({place}), {stack!r})",
        Source.PRINTED: reading(stack).format("output"),
    }[wiring.sources[output]]
