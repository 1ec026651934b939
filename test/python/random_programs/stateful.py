"""Random programs that edit variables and carry tensors through branches and loops.

The values are integers, so any difference from TensorFlow is one of memory: a buffer that was
shared, or changed in place, while something still needed it.
"""

import itertools
import random

# A variable this large is changed in place.
ROWS, COLUMNS = 70, 60
SHAPES = {"matrix": [ROWS, COLUMNS], "row": [COLUMNS], "index": [], "rows": [None, COLUMNS]}
EDIT = "tf.tensor_scatter_nd_{how}({target}, [[{{index}}], [{{index}}]], [{{row}}, {{row}}])"
# What gives a value of each kind. A field stands for any earlier value of the kind that it names.
EXPRESSIONS = {
    "matrix": [
        *["a.read_value()", "b.read_value()", "{matrix} - {matrix}", "{matrix} + {row}"],
        *[EDIT.format(how=how, target="{matrix}") for how in ("add", "max")],
        "tf.reshape(tf.transpose({matrix}), [ROWS, COLUMNS])",
        "tf.reshape(tf.reshape({matrix}, [-1]), [ROWS, COLUMNS])",
        "tf.concat([{matrix}[:9], {matrix}[9:]], 0)",
        "tf.concat([{matrix}, {matrix}], 1)[:, 7 : 7 + COLUMNS]",
    ],
    "row": ["{matrix}[{index}]", "tf.reduce_sum({rows}, 0)", "{row} - {row}"],
    "index": ["({index} * 7 + {row}[3]) % ROWS"],
    "rows": ["tf.concat([{rows}[:5], {row}[None]], 0)", "{rows}[1:]", "{matrix}[: {index} % 4]"],
}
EDITED = {name: EDIT.format(how="add", target=name) for name in "ab"}
ASSIGNMENTS = [
    *["a.assign({matrix})", "b.assign_add({matrix})"],
    *[f"{name}.assign({EDITED[name]})" for name in "aab"],
    f"a.assign(tf.cond({{index}} < 40, a.read_value, lambda: {EDITED['a']}))",
]
MAX_DEPTH = 2


class Block:
    """The body of a function, and the names that it sees of each kind."""

    def __init__(self, rng, names, known, depth=0):
        self.rng, self.names, self.depth = rng, names, depth
        self.known = {kind: list(values) for kind, values in known.items()}
        self.lines = []

    def __getitem__(self, kind):
        values = self.known[kind]
        return values[-1] if self.rng.random() < 0.5 else self.rng.choice(values)

    def define(self, kinds):
        names = [next(self.names) for _ in kinds]
        for kind, name in zip(kinds, names, strict=True):
            self.known[kind].append(name)
        return ", ".join(names)

    def pick(self, kinds):
        return ", ".join(self[kind] for kind in kinds)

    def draw_kinds(self):
        return self.rng.choices([*SHAPES, "matrix"], k=self.rng.randint(1, 3))

    def write_value(self):
        [kind, *_] = self.draw_kinds()
        expression = self.rng.choice(EXPRESSIONS[kind]).format_map(self)
        self.lines.append(f"{self.define([kind])} = {expression}")

    def write_assignments(self):
        # Bufferization cuts up a long chain of edits.
        count = self.rng.choice([1] * 30 + [20, 20, 70])
        statement = self.rng.choice(ASSIGNMENTS)
        self.lines += [statement.format_map(self) for _ in range(count)]

    def write_function(self, kinds, is_loop):
        body, name = Block(self.rng, self.names, self.known, self.depth + 1), next(self.names)
        parameters = body.define(["index", *kinds]) if is_loop else ""
        counter = f"{body.known['index'][len(self.known['index'])]} + 1, " if is_loop else ""
        body.write(self.rng.randint(0, 4))
        body.lines.append(f"return [{counter}{body.pick(kinds)}]")
        self.lines += [f"def {name}({parameters}):", *(f"    {line}" for line in body.lines)]
        return name

    def write_branch(self):
        # TensorFlow unpacks a branch's list of one.
        kinds = [*self.draw_kinds(), "index"]
        branches = ", ".join(self.write_function(kinds, is_loop=False) for _ in range(2))
        call = f"tf.cond({self['index']} % 2 < 1, {branches})"
        self.lines.append(f"[{self.define(kinds)}] = {call}")

    def write_loop(self):
        kinds = self.draw_kinds()
        body = self.write_function(kinds, is_loop=True)
        shapes = ", ".join(f"tf.TensorShape({SHAPES[kind]})" for kind in ["index", *kinds])
        call = (
            f"tf.while_loop(lambda i, *_: i < {self['index']} % 4, {body},"
            f" [tf.constant(0), {self.pick(kinds)}], [{shapes}])"
        )
        self.lines.append(f"[_, {self.define(kinds)}] = {call}")

    def write(self, count):
        writers = [self.write_value] * 5 + [self.write_assignments] * 2
        if self.depth < MAX_DEPTH:
            writers += [self.write_branch, self.write_loop]
        for writer in self.rng.choices(writers, k=count):
            writer()


def write_program(seed):
    """Returns a function of a value of each kind, which fails last if `column` is out of range."""
    rng = random.Random(seed)
    block = Block(rng, map("t{}".format, itertools.count()), {kind: [kind] for kind in SHAPES})
    block.write(rng.randint(3, 12))
    results = [*(block[kind] for kind in SHAPES), f"tf.gather({block['row']}, column)"]
    named = ", ".join(f"y{i}={result}" for i, result in enumerate(results))
    block.lines.append(f"return dict({named})")
    return "\n    ".join([f"def program({', '.join(SHAPES)}, column):", *block.lines])
