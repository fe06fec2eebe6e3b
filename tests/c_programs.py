"""Builds exported C under the sanitizers, with a `main` that calls each function and prints its results."""

import json
import shutil
import struct
import subprocess
from pathlib import Path

import pytest

from evosynth.core.types import Type
from evosynth.export.c.module import public_name

WARNINGS = ["-std=c11", "-Wall", "-Wextra", "-Wpedantic", "-Werror"]
SANITIZERS = ["-fsanitize=address,undefined,float-cast-overflow", "-fno-sanitize-recover=all"]
LINKED = Path(__file__).with_name("linked_functions.c")
LIMITS = ["-DEVOSYNTH_MAX_STEPS=3000000"]

# Cases come as text on standard input, which keeps the program that must be compiled small.
DRIVER = r"""
#include <inttypes.h>
#include <stdio.h>
struct value { int64_t INT; double FLOAT; bool BOOL; uint32_t CHAR; char *STR;
               int64_t *INTS; double *FLOATS; bool *BOOLS; char **STRS; size_t *sizes, count; };
static struct value in[16], out[16];
static int64_t get(void) { int64_t word; if (scanf("%" SCNd64, &word) != 1) abort(); return word; }
static double get_float(void) { int64_t word = get(); double x; memcpy(&x, &word, 8); return x; }
static void *room(size_t size) { return size ? malloc(size) : NULL; }
static char *get_text(size_t *size) {
    char *text = room(*size = (size_t)get());
    for (size_t i = 0; i < *size; i++) text[i] = (char)get();
    return text;
}
static void put_text(const char *text, size_t size) {
    if (text[size]) abort();
    printf("\"");
    for (size_t i = 0; i < size; i++) printf("%02x", (unsigned char)text[i]);
    printf("\",");
}
static void get_value(struct value *v, int kind) {
    memset(v, 0, sizeof *v);
    if (kind == 1) v->FLOAT = get_float();
    else if (kind < 4) { v->INT = get(); v->BOOL = v->INT; v->CHAR = (uint32_t)v->INT; }
    else if (kind == 4) v->STR = get_text(&v->count);
    else {
        size_t n = v->count = (size_t)get();
        v->INTS = room(8 * n); v->FLOATS = room(8 * n); v->BOOLS = room(n);
        v->STRS = room(n * sizeof(char *)); v->sizes = room(n * sizeof(size_t));
        for (size_t i = 0; i < n; i++) {
            v->STRS[i] = kind == 8 ? get_text(&v->sizes[i]) : NULL;
            if (kind == 6) v->FLOATS[i] = get_float();
            else if (kind != 8) v->BOOLS[i] = (v->INTS[i] = get()) != 0;
        }
    }
}
static void release(struct value *v) {
    free(v->STR); free(v->INTS); free(v->FLOATS); free(v->BOOLS); free(v->STRS);
}
static void put_value(struct value *v, int kind) {
    if (kind == 1) printf("\"%a\",", v->FLOAT);
    else if (kind < 4) printf("%" PRId64 ",", kind == 0 ? v->INT : kind == 2 ? v->BOOL : v->CHAR);
    else if (kind == 4) put_text(v->STR, v->count);
    else {
        printf("[");
        for (size_t i = 0; i < v->count; i++) {
            if (kind == 8) put_text(v->STRS[i], v->sizes[i]);
            else if (kind == 6) printf("\"%a\",", v->FLOATS[i]);
            else printf("%" PRId64 ",", kind == 5 ? v->INTS[i] : v->BOOLS[i]);
        }
        printf("0],");
    }
    release(v);
}
static int dispatch(int64_t number);
int main(void) {
    for (int64_t cases = get(); cases--;) {
        int64_t number = get(), inputs = get();
        for (int i = 0; i < inputs; i++) get_value(&in[i], (int)get());
        memset(out, 0, sizeof out);
        int status = dispatch(number);
        printf("[");
        for (int64_t i = 0, outputs = get(); i < outputs; i++) {
            int kind = (int)get();
            if (!status) put_value(&out[i], kind);
        }
        printf("%d]\n", status);
        for (int i = 0; i < inputs; i++) {
            for (size_t k = 0; in[i].STRS && k < in[i].count; k++) free(in[i].STRS[k]);
            release(&in[i]);
            free(in[i].sizes);
        }
    }
}
"""


def gcc(*arguments):
    if shutil.which("gcc") is None:
        pytest.skip("there is no gcc to compile the exported C with")
    done = subprocess.run(["gcc", *WARNINGS, *map(str, arguments)], capture_output=True, text=True, timeout=600)
    assert done.returncode == 0, done.stderr[:3000]


def run_c(source, calls, folder, options=LIMITS):
    """`calls` maps each name to its signature and inputs. Gives, in their order, tuples of results or statuses."""
    branches = "".join(f"case {n}: return {call_of(name, calls[name][0])};\n" for n, name in enumerate(calls))
    main = f"{DRIVER}static int dispatch(int64_t number) {{ switch (number) {{\n{branches}}} abort(); }}\n"
    (folder / "module.c").write_text(source + main, encoding="ascii")
    gcc(*SANITIZERS, folder / "module.c", *options, "-o", folder / "module", "-lm")
    cases = [(n, signature, inputs) for n, (signature, rows) in enumerate(calls.values()) for inputs in rows]
    numbers = [len(cases)]
    for number, signature, inputs in cases:
        numbers += [number, len(inputs)]
        for column, value in zip(signature.inputs, inputs, strict=True):
            numbers += [column.type.value, *encoded(value, column.type)]
        numbers += [len(signature.outputs), *(column.type.value for column in signature.outputs)]
    given = " ".join(map(str, numbers))
    done = subprocess.run([folder / "module"], input=given, capture_output=True, text=True, timeout=600)
    assert done.returncode == 0, done.stderr[:3000]
    return [
        status or tuple(decoded(value, column.type) for value, column in zip(values, signature.outputs, strict=True))
        for (*values, status), (_, signature, _) in zip(map(json.loads, done.stdout.splitlines()), cases, strict=True)
    ]


def call_of(name, signature):
    arguments = []
    for side, columns in (("in", signature.inputs), ("&out", signature.outputs)):
        for index, column in enumerate(columns):
            kind = column.type
            fields = [kind.name, *["sizes"] * (kind is Type.STRS), *["count"] * (kind.element is not None)]
            arguments += [
                "(const char *const *)" * (side == "in" and f == "STRS") + f"{side}[{index}].{f}" for f in fields
            ]
    return f"{public_name(name)}({', '.join(arguments)})"


def encoded(value, kind):
    """Text may be given as bytes, to pass what no string encodes to."""
    if kind is Type.STR:
        raw = value if isinstance(value, bytes) else value.encode("utf-8", "surrogatepass")
        return [len(raw), *raw]
    if kind.element is not None:
        return [len(value), *(number for item in value for number in encoded(item, kind.element))]
    return (
        struct.unpack("q", struct.pack("d", value))
        if kind is Type.FLOAT
        else [(ord if kind is Type.CHAR else int)(value)]
    )


def decoded(printed, kind):
    if kind is Type.STR:
        return bytes.fromhex(printed).decode("utf-8", "surrogatepass")
    if kind.element is not None:
        return [decoded(item, kind.element) for item in printed[:-1]]
    return {Type.INT: int, Type.FLOAT: float.fromhex, Type.BOOL: bool, Type.CHAR: chr}[kind](printed)
