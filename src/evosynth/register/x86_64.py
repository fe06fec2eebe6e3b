"""Slots of x86-64 code, for the System V calling convention.

rbx points at the frame. An operation finds its operands in rsi, rdx and rcx, and leaves its result in rax. A loop over
lifted operands keeps its index in r12, its length in r13, its output in r14 and the number of items kept in r15.
"""

from evosynth.core.words import LENGTH_BITS, MAX_LENGTH
from evosynth.primitives.heap import FUEL, TOP
from evosynth.register.processor import Field
from evosynth.register.steps import JUMP, LOOP_FUEL, NEXT, REPEAT

TITLE = "x86-64"
CAPSTONE = ("CS_ARCH_X86", "CS_MODE_64")

_FUEL, _TOP = f"qword ptr [rbx - {-8 * FUEL}]", f"qword ptr [rbx - {-8 * TOP}]"
_LEAVE = "pop r15; pop r14; pop r13; pop r12; pop rbx; ret"

HEADER = "push rbx; push r12; push r13; push r14; push r15; mov rbx, rdi"
FOOTER = f"xor eax, eax; {_LEAVE}"
FAULT_EXIT = f"mov eax, 1; {_LEAVE}"
SYNCHRONISE = (
    "mov rdx, rsp; mov eax, ss; push rax; push rdx; pushfq; mov eax, cs; push rax;"
    "lea rax, [rip + <done>]; push rax; iretq; done:; ret"
)
"""Code written through another mapping needs a serialising instruction. Unlike cpuid, iretq traps in no hypervisor."""

CONTROL = {
    JUMP: "jmp <destination>",
    REPEAT: f"sub {_FUEL}, {LOOP_FUEL}; jns <destination>; jmp <fault>",
    NEXT: f"mov rsi, [rbx + <a>]; test esi, {MAX_LENGTH}; je <destination>; lea rax, [rsi + {MAX_LENGTH}];"
    f"mov [rbx + <a>], rax; shr rsi, {LENGTH_BITS}; mov rax, [rsi*8]; mov [rbx + <target>], rax",
}

ARGUMENTS = ("rsi", "rdx", "rcx")
LOAD = "mov {register}, [rbx + <{operand}>]"
LOAD_ITEM = f"shr {{register}}, {LENGTH_BITS}; add {{register}}, r12; mov {{register}}, [{{register}}*8]"
CALL = "mov rdi, rbx; mov r8d, <item>; movabs rax, <address>; call rax; test edx, edx; jne <fault>"
STORE = "mov [rbx + <target>], rax"
BRANCH = "test eax, eax; je <destination>"

EACH = (
    f"mov r13d, {MAX_LENGTH}; {{shorten}}; sub {_FUEL}, r13; js <fault>;"
    f"mov r14, {_TOP}; lea rax, [r14 + r13*8]; mov {_TOP}, rax;"
    "xor r12d, r12d; xor r15d, r15d; test r13, r13; je <done>;"
    "again:; {body}; inc r12; cmp r12, r13; jl <again>;"
    f"done:; shl r14, {LENGTH_BITS - 3}; lea rax, [r14 + {{count}}]"
)
SHORTEN = f"mov rax, [rbx + <{{operand}}>]; and eax, {MAX_LENGTH}; cmp rax, r13; cmovl r13, rax"
PUT = "mov [r14 + r12*8], rax"
KEEP = "mov [r14 + r15*8], rsi; add r15, rax"
INVERT = "xor eax, 1"
LENGTH, KEPT = "r13", "r15"

_NEGATE = "mov rax, rsi; neg rax; jo <fault>"
# Leaves the truncated quotient in rax, its remainder in rdx, and in rsi -1 if Python's quotient is one lower, else 0.
_DIVIDE = (
    f"test rdx, rdx; je <fault>; mov rcx, rdx; {_NEGATE}; mov rax, rsi; cqo; idiv rcx;"
    "mov rsi, rdx; xor rsi, rcx; sar rsi, 63; test rdx, rdx; cmove rsi, rdx"
)
_FLOATS = "movq xmm0, rsi; movq xmm1, rdx"
_FINITE = "movq rax, xmm0; subsd xmm0, xmm0; ucomisd xmm0, xmm0; jp <fault>"

INLINE = {
    **dict.fromkeys(("copy", "truth_value", "code_point"), "mov rax, rsi"),
    "choose": "mov rax, rdx; test rsi, rsi; cmove rax, rcx",
    "add": "mov rax, rsi; add rax, rdx; jo <fault>",
    "subtract": "mov rax, rsi; sub rax, rdx; jo <fault>",
    "multiply": "mov rax, rsi; imul rax, rdx; jo <fault>",
    "floor_divide": f"{_DIVIDE}; add rax, rsi",
    "modulo": f"{_DIVIDE}; and rsi, rcx; lea rax, [rdx + rsi]",
    "is_multiple": f"{_DIVIDE}; sete al; movzx eax, al",
    "negate": _NEGATE,
    "absolute": f"{_NEGATE}; cmovs rax, rsi",
    "minimum": "mov rax, rsi; cmp rsi, rdx; cmovg rax, rdx",
    "maximum": "mov rax, rsi; cmp rsi, rdx; cmovl rax, rdx",
    **dict.fromkeys(("bit_and", "both"), "mov rax, rsi; and rax, rdx"),
    **dict.fromkeys(("bit_or", "either"), "mov rax, rsi; or rax, rdx"),
    "bit_xor": "mov rax, rsi; xor rax, rdx",
    "bit_invert": "mov rax, rsi; not rax",
    **{
        f"word_{name}": f"{operate}; movsxd rax, esi"
        for name, operate in {
            **{name: f"{name} esi, edx" for name in ("add", "xor", "and", "or")},
            "subtract": "sub esi, edx",
            "multiply": "imul esi, edx",
            "shift_left": "mov ecx, edx; shl esi, cl",
            "shift_right": "mov ecx, edx; shr esi, cl",
        }.items()
    },
    "negation": "mov rax, rsi; xor eax, 1",
    **{
        name: f"xor eax, eax; cmp rsi, rdx; set{condition} al"
        for name, condition in {"equal": "e", "unequal": "ne", "less": "l", "at_most": "le"}.items()
    },
    **{
        f"float_{name}": f"{_FLOATS}; {mnemonic} xmm0, xmm1; {_FINITE}"
        for name, mnemonic in {"add": "addsd", "subtract": "subsd", "multiply": "mulsd", "divide": "divsd"}.items()
    },
    **{
        f"float_{name}": f"{_FLOATS}; xor eax, eax; ucomisd xmm1, xmm0; set{condition} al"
        for name, condition in {"equal": "e", "less": "a", "at_most": "ae"}.items()
    },
    "float_minimum": f"{_FLOATS}; mov rax, rsi; ucomisd xmm0, xmm1; cmova rax, rdx",
    "float_maximum": f"{_FLOATS}; mov rax, rsi; ucomisd xmm1, xmm0; cmova rax, rdx",
    "float_negate": "mov rax, rsi; btc rax, 63",
    "float_absolute": "mov rax, rsi; btr rax, 63",
    "size": f"mov rax, rsi; and eax, {MAX_LENGTH}",
    "has_items": f"xor eax, eax; test esi, {MAX_LENGTH}; setne al",
    "item": f"mov rax, rsi; and eax, {MAX_LENGTH}; lea rcx, [rdx + rax]; test rdx, rdx; cmovs rdx, rcx; cmp rdx, rax;"
    f"jae <fault>; shr rsi, {LENGTH_BITS}; add rsi, rdx; mov rax, [rsi*8]",
}

FIELDS = {
    "slot": Field(32, appended=True),
    "jump": Field(32, bias=-4, appended=True),
    "item": Field(32, appended=True),
    "address": Field(64, appended=True),
}

ENCODINGS = {
    "add esi, edx": "01 d6",
    "add r15, rax": "49 01 c7",
    "add rax, rdx": "48 01 d0",
    "add rax, rsi": "48 01 f0",
    "add rcx, r12": "4c 01 e1",
    "add rdx, r12": "4c 01 e2",
    "add rsi, r12": "4c 01 e6",
    "add rsi, rdx": "48 01 d6",
    "addsd xmm0, xmm1": "f2 0f 58 c1",
    "and eax, 524287": "25 ff ff 07 00",
    "and esi, edx": "21 d6",
    "and rax, rdx": "48 21 d0",
    "and rsi, rcx": "48 21 ce",
    "btc rax, 63": "48 0f ba f8 3f",
    "btr rax, 63": "48 0f ba f0 3f",
    "call rax": "ff d0",
    "cmova rax, rdx": "48 0f 47 c2",
    "cmove rax, rcx": "48 0f 44 c1",
    "cmove rsi, rdx": "48 0f 44 f2",
    "cmovg rax, rdx": "48 0f 4f c2",
    "cmovl r13, rax": "4c 0f 4c e8",
    "cmovl rax, rdx": "48 0f 4c c2",
    "cmovs rax, rsi": "48 0f 48 c6",
    "cmovs rdx, rcx": "48 0f 48 d1",
    "cmp r12, r13": "4d 39 ec",
    "cmp rax, r13": "4c 39 e8",
    "cmp rdx, rax": "48 39 c2",
    "cmp rsi, rdx": "48 39 d6",
    "cqo": "48 99",
    "divsd xmm0, xmm1": "f2 0f 5e c1",
    "idiv rcx": "48 f7 f9",
    "imul esi, edx": "0f af f2",
    "imul rax, rdx": "48 0f af c2",
    "inc r12": "49 ff c4",
    "iretq": "48 cf",
    "jae <>": "0f 83",
    "je <>": "0f 84",
    "jl <>": "0f 8c",
    "jmp <>": "e9",
    "jne <>": "0f 85",
    "jns <>": "0f 89",
    "jo <>": "0f 80",
    "jp <>": "0f 8a",
    "js <>": "0f 88",
    "lea rax, [r14 + r13*8]": "4b 8d 04 ee",
    "lea rax, [r14 + r13]": "4b 8d 04 2e",
    "lea rax, [r14 + r15]": "4b 8d 04 3e",
    "lea rax, [rdx + rsi]": "48 8d 04 32",
    "lea rax, [rip + <>]": "48 8d 05",
    "lea rax, [rsi + 524287]": "48 8d 86 ff ff 07 00",
    "lea rcx, [rdx + rax]": "48 8d 0c 02",
    "mov [r14 + r12*8], rax": "4b 89 04 e6",
    "mov [r14 + r15*8], rsi": "4b 89 34 fe",
    "mov [rbx + <>], rax": "48 89 83",
    "mov eax, 1": "b8 01 00 00 00",
    "mov eax, cs": "8c c8",
    "mov eax, ss": "8c d0",
    "mov ecx, edx": "89 d1",
    "mov qword ptr [rbx - 8], rax": "48 89 43 f8",
    "mov r13d, 524287": "41 bd ff ff 07 00",
    "mov r14, qword ptr [rbx - 8]": "4c 8b 73 f8",
    "mov r8d, <>": "41 b8",
    "mov rax, [rbx + <>]": "48 8b 83",
    "mov rax, [rsi*8]": "48 8b 04 f5 00 00 00 00",
    "mov rax, rdx": "48 89 d0",
    "mov rax, rsi": "48 89 f0",
    "mov rbx, rdi": "48 89 fb",
    "mov rcx, [rbx + <>]": "48 8b 8b",
    "mov rcx, [rcx*8]": "48 8b 0c cd 00 00 00 00",
    "mov rcx, rdx": "48 89 d1",
    "mov rdi, rbx": "48 89 df",
    "mov rdx, [rbx + <>]": "48 8b 93",
    "mov rdx, [rdx*8]": "48 8b 14 d5 00 00 00 00",
    "mov rdx, rsp": "48 89 e2",
    "mov rsi, [rbx + <>]": "48 8b b3",
    "mov rsi, [rsi*8]": "48 8b 34 f5 00 00 00 00",
    "mov rsi, rdx": "48 89 d6",
    "movabs rax, <>": "48 b8",
    "movq rax, xmm0": "66 48 0f 7e c0",
    "movq xmm0, rsi": "66 48 0f 6e c6",
    "movq xmm1, rdx": "66 48 0f 6e ca",
    "movsxd rax, esi": "48 63 c6",
    "movzx eax, al": "0f b6 c0",
    "mulsd xmm0, xmm1": "f2 0f 59 c1",
    "neg rax": "48 f7 d8",
    "not rax": "48 f7 d0",
    "or esi, edx": "09 d6",
    "or rax, rdx": "48 09 d0",
    "pop r12": "41 5c",
    "pop r13": "41 5d",
    "pop r14": "41 5e",
    "pop r15": "41 5f",
    "pop rbx": "5b",
    "push r12": "41 54",
    "push r13": "41 55",
    "push r14": "41 56",
    "push r15": "41 57",
    "push rax": "50",
    "push rbx": "53",
    "push rdx": "52",
    "pushfq": "9c",
    "ret": "c3",
    "sar rsi, 63": "48 c1 fe 3f",
    "seta al": "0f 97 c0",
    "setae al": "0f 93 c0",
    "sete al": "0f 94 c0",
    "setl al": "0f 9c c0",
    "setle al": "0f 9e c0",
    "setne al": "0f 95 c0",
    "shl esi, cl": "d3 e6",
    "shl r14, 16": "49 c1 e6 10",
    "shr esi, cl": "d3 ee",
    "shr rcx, 19": "48 c1 e9 13",
    "shr rdx, 19": "48 c1 ea 13",
    "shr rsi, 19": "48 c1 ee 13",
    "sub esi, edx": "29 d6",
    "sub qword ptr [rbx - 16], 8": "48 83 6b f0 08",
    "sub qword ptr [rbx - 16], r13": "4c 29 6b f0",
    "sub rax, rdx": "48 29 d0",
    "subsd xmm0, xmm0": "f2 0f 5c c0",
    "subsd xmm0, xmm1": "f2 0f 5c c1",
    "test eax, eax": "85 c0",
    "test edx, edx": "85 d2",
    "test esi, 524287": "f7 c6 ff ff 07 00",
    "test r13, r13": "4d 85 ed",
    "test rdx, rdx": "48 85 d2",
    "test rsi, rsi": "48 85 f6",
    "ucomisd xmm0, xmm0": "66 0f 2e c0",
    "ucomisd xmm0, xmm1": "66 0f 2e c1",
    "ucomisd xmm1, xmm0": "66 0f 2e c8",
    "xor eax, 1": "83 f0 01",
    "xor eax, eax": "31 c0",
    "xor esi, edx": "31 d6",
    "xor r12d, r12d": "45 31 e4",
    "xor r15d, r15d": "45 31 ff",
    "xor rax, rdx": "48 31 d0",
    "xor rsi, rcx": "48 31 ce",
}
