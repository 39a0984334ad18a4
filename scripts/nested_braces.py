"""Finds the initialisers that GCC 12 compiles wrongly: nested_braces.py BUILD SOURCE...

Take `Outer{.inner = {text}, .count = parse(word)}`, where `inner` is an aggregate that owns memory.
If `parse` throws, GCC 12 destroys the members of `inner` twice. The same holds if `inner` is left
out, and for a base class. Writing `.inner = Inner{text}` is safe, and so is parsing beforehand.
Clang compiles all of these correctly, so the sanitized tests cannot see the fault.
"""

import subprocess
import sys

# A matcher cannot loop or recurse, so the query is unrolled up to these limits, chosen by hand.
MOST_MEMBERS = 32
DEEPEST_NESTING = 4
OWNERS = ["basic_string", "vector", "deque", "map", "set", "function", "shared_ptr", "unique_ptr"]


def query() -> list[str]:
    """Returns the clang-query commands that match such an initialiser."""
    owners = ", ".join(f'"::std::{name}"' for name in OWNERS)
    type_of = "qualType(hasUnqualifiedDesugaredType(recordType(hasDeclaration({}))))".format
    lines = [
        "set output diag",
        "set bind-root false",
        f"let owner0 decl(namedDecl(hasAnyName({owners})))",
    ]
    for depth in range(DEEPEST_NESTING):
        inner = type_of(f"owner{depth}")
        lines.append(
            f"let owner{depth + 1} decl(anyOf(owner0, decl(has(fieldDecl(hasType({inner})))), "
            f"classTemplateSpecializationDecl(hasAnyTemplateArgument(refersToType({inner})))))"
        )
    owner = type_of(f"owner{DEEPEST_NESTING}")
    lines += [
        f'let nested initListExpr(hasType({owner})).bind("destroyed twice")',
        "let ours functionDecl(unless(isExpansionInSystemHeader()), unless(isNoThrow()))",
        'let callback functionDecl(hasName("operator()"))',
        "let call expr(anyOf(callExpr(callee(functionDecl(anyOf(ours, callback)))), "
        "cxxConstructExpr(hasDeclaration(cxxConstructorDecl(ours, isUserProvided(), "
        "unless(isConstexpr()))))))",
        'let throws expr(anyOf(call, hasDescendant(call))).bind("if this throws")',
    ]
    orders = ", ".join(
        f"allOf(hasInit({first}, nested), anyOf(unless(anything()), "
        + ", ".join(f"hasInit({later}, throws)" for later in range(first + 1, MOST_MEMBERS))
        + "))"
        for first in range(MOST_MEMBERS - 1)
    )
    return [
        *lines,
        "match initListExpr(unless(isExpansionInSystemHeader()), "
        f'hasType({type_of("recordDecl()")}), anyOf({orders})).bind("in this list")',
    ]


def main(build: str, *sources: str) -> int:
    commands = [f"-c={line}" for line in query()]
    # Templates that nothing uses are never compiled, so they need not be parsed.
    options = ["-p", build, "--extra-arg=-fdelayed-template-parsing"]
    done = subprocess.run(
        ["clang-query", *options, *commands, *sources], capture_output=True, text=True
    )
    if done.returncode == 0 and done.stdout.strip() == "0 matches." and "error" not in done.stderr:
        return 0
    print(done.stdout, done.stderr, __doc__, sep="\n", file=sys.stderr)
    return 1


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
