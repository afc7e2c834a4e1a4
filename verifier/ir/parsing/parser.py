"""Reads a whole file: aliases, ops in either form, regions and blocks."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import cache

from verifier.errors import InputError, Unsupported
from verifier.ir.attributes import Attribute, StringAttr
from verifier.ir.module import MODULE, Module
from verifier.ir.operations import SEGMENT_SIZES, Block, MalformedOp, Operation, Region, SSAValue, Unread
from verifier.ir.parsing.formats import compile_syntax
from verifier.ir.parsing.op_parser import Draft, OpParser, apply_spec, assemble_operands
from verifier.ir.parsing.scopes import UNKNOWN_TYPE, Scopes
from verifier.ir.parsing.tokens import END, is_word, symbol_name
from verifier.ir.releases import drop_neutral_attributes
from verifier.ir.specs import OpSpec, Specs
from verifier.ir.types import Type
from verifier.ir.upstream import DIALECTS

_MAX_RESULTS = 2**16
_LONGEST_CLAUSE = 32  # tokens


def parse(
    text: str, file: str, specs: Specs, *, aliases: Mapping[str, Type] | None = None, first_line: int = 1
) -> Module:
    """Parses a file into a module.

    `aliases` binds names such as "!A" beforehand; `first_line` is the line of `file` on which `text` starts.
    """
    return Module(_FileParser(text, file, specs, aliases, first_line).root(), text, file)


class _FileParser(OpParser):
    """The parser of ops, regions and blocks. Unknown custom syntax costs only the symbol that holds it."""

    def __init__(self, text: str, file: str, specs: Specs, aliases: Mapping[str, Type] | None, first_line: int) -> None:
        super().__init__(text, file, first_line, aliases)
        self._specs = cache(lambda name: MODULE if name == MODULE.name else specs(name))
        self._scopes = Scopes(self)
        self._in_module = True  # whether the ops being read stand directly in a module
        self._suspects: list[Operation] = []  # ops with operands whose types may differ from those spelled
        self._problem: Unsupported | None = None  # why a region of the current member of a module was not read

    def root(self) -> Operation:
        root = Operation(MODULE.name, self.location(), regions=[Region([Block()])])
        self.draft = Draft(root, MODULE)
        members = root.regions[0].blocks[0].operations
        self._scopes.enter()
        while not self.at(END):
            if self.peek()[0] in "#!":
                self._alias_definition()
            elif self.at("{-#"):
                self._file_metadata()
            else:
                members.append(self._operation())
        self._scopes.require_blocks()
        self._scopes.require_values(0)
        for op in self._suspects:
            op.mistyped = tuple((value, type) for value, type in op.mistyped if value.type != type)
        return members[0] if len(members) == 1 and members[0].name == MODULE.name else root

    def _alias_definition(self) -> None:
        start, name = self.position, self.take()
        self.expect("=")
        if name in self._location_groups:
            self.trailing_location()
        else:
            self._define_alias(start, self.type() if name[0] == "!" else self.attribute())

    def _operation(self) -> Operation:
        start, outer = self.position, self.draft
        names = self._result_names()
        named_at = self.position
        is_generic = self.peek()[0] == '"'
        if self.at('""') or not (is_generic or is_word(self.peek())):
            raise self.expected("an operation")
        name = self.string() if is_generic else self._full_name(self.take())
        if not is_generic and "." not in name and self._in_module and outer.op.name == MODULE.name:
            raise self.error(f"expected an operation, found '{name}'", named_at)
        op = Operation(name, self.location(named_at))
        self.draft = draft = Draft(op, self._specs(name))
        try:
            types = self._generic_form() if is_generic else self._custom_form()
        except Unsupported as problem:
            if not self._in_module:
                raise
            self.draft = draft
            self._skip_member(named_at)
            self._problem, types = problem, [UNKNOWN_TYPE] * len(names)
        finally:
            self.draft = outer
        op.location = self.trailing_location() or op.location
        drop_neutral_attributes(op)
        if self._in_module and self._problem:
            op.unread, self._problem = Unread(self._problem, self._raw_text(named_at)), None
        if names and len(names) != len(types):
            raise self.error(f"'{name}' has {len(types)} results, but {len(names)} are named", start)
        op.results = [SSAValue("%unnamed", type) for type in types]
        for at, result_name in enumerate(names):
            op.results[at] = self._scopes.define(SSAValue(result_name, types[at]), start)
        if op.mistyped:
            self._suspects.append(op)
        return op

    def _result_names(self) -> list[str]:
        if self.peek()[0] != "%":
            return []
        names: list[str] = []

        def read_group() -> None:
            name = self.argument().name
            count = self.integer() if self.accept(":") else 1
            if not 0 < count <= _MAX_RESULTS - len(names):
                raise self.error(f"an op names between 1 and {_MAX_RESULTS} results", self.position - 1)
            names.extend([name] if count == 1 else (f"{name}#{at}" for at in range(count)))

        self.separated(read_group)
        self.expect("=")
        return names

    def _full_name(self, name: str) -> str:
        if "." in name:
            return name
        return next((full for full in (f"builtin.{name}", f"func.{name}") if self._specs(full)), name)

    def _generic_form(self) -> Sequence[Type]:
        op, spec = self.op, self.draft.spec
        op.operands = self.operands(brackets="(")
        if self.at("["):
            self.delimited("[", self.successor)
        if self.accept("<"):
            op.attributes = self._generic_dictionary() if self.at("{") else {"properties": self.attribute()}
            self.expect(">")
            if spec and (dotted := [name for name in op.attributes if "." in name]):
                raise Unsupported(f"'{op.name}' has no property '{dotted[0]}'", op.location, op.name)
        if self.at("("):
            self.delimited("(", lambda: self._region(()))
        for name, value in self._generic_dictionary().items() if self.at("{") else ():
            if spec and name in spec.dictionary_names:
                op.attributes.setdefault(name, value)  # a property prevails
            elif op.attributes.get(name, value) == value:
                op.discardable[name] = value
            else:
                message = f"'{op.name}' has both a property and an attribute '{name}'"
                raise Unsupported(message, op.location, op.name)
        self.expect(":")
        type = self.function_type()
        self.typed(op.operands, type.inputs)
        if spec:
            apply_spec(op, spec)
        return type.results

    def _generic_dictionary(self) -> dict[str, Attribute]:
        entries = self.dictionary()
        if "operand_segment_sizes" in entries:  # the former spelling
            entries.setdefault(SEGMENT_SIZES, entries.pop("operand_segment_sizes"))
        return entries

    def _custom_form(self) -> Sequence[Type]:
        draft, op, spec = self.draft, self.op, self.draft.spec
        if spec is None or spec.syntax is None:
            what = "has no encoding" if spec is None else "is read only in generic form"
            raise Unsupported(f"the op '{op.name}' {what}", op.location, op.name)
        start = self.position
        try:
            for step in compile_syntax(spec):
                step(self)
            assemble_operands(draft, spec)
            op.regions += [Region() for group in spec.region_groups[len(op.regions) :] if not group.arity]
            apply_spec(op, spec)
            return self._result_types(spec)
        except MalformedOp as error:
            raise InputError(error.message, error.location) from None
        except InputError as error:
            if self.peek()[0] == "%" and error.message.startswith("expected a type") and self._follows_arrow(start):
                raise Unsupported("a result that is tied to an operand", error.location, "tied operand") from None
            if self._at_unknown_clause(start, error):
                clause = self.peek()
                raise Unsupported(
                    f"the clause '{clause}' of '{op.name}' has no encoding", error.location, f"{op.name} {clause}"
                ) from None
            raise
        except Unsupported:
            raise
        except Exception as error:
            message = f"cannot read this '{op.name}': {type(error).__name__}: {error}"
            raise Unsupported(message, op.location, op.name) from error

    def _follows_arrow(self, start: int) -> bool:
        """Whether the results of a downstream op are being read. In IREE, `%x` may stand for a type there."""
        return self.op.name.partition(".")[0] not in DIALECTS and "->" in self.texts[start : self.position]

    def _at_unknown_clause(self, start: int, error: InputError) -> bool:
        """Whether the error is at a word where new releases add flags: before the operands, or their types."""
        word = self.peek()
        if not is_word(word) or "." in word or error.location != self.location() or self.at_line_start():
            return False
        end = self.position + 1
        if self.texts[end] == "<" and ">" in self.texts[end : end + _LONGEST_CLAUSE]:
            end = self.texts.index(">", end) + 1
        elif self.texts[end] in ("(", "["):
            end = self.closer[end] + 1
        if self.position == start:
            return self.texts[end][0] == "%"
        return error.message.startswith("expected ':'") and self.texts[end] in (":", "{")

    def _result_types(self, spec: OpSpec) -> list[Type]:
        """The spelled types, with the inferred ones in the place of the first result that has none."""
        spelled = self.draft.result_types
        if None in spelled:
            return spelled[None]
        missing = next((name for name, _ in spec.result_groups if name not in spelled), None)
        if missing is not None and spec.infer is not None:
            self.results(self._inferred(spec), missing)
        return [type for name, _ in spec.result_groups for type in spelled.get(name, ())]

    def _inferred(self, spec: OpSpec) -> Type | Sequence[Type]:
        op, infer = self.op, spec.infer
        assert infer is not None
        if op.mistyped:
            op = replace(op, operands=[SSAValue(value.name, self.spelled_type(value)) for value in op.operands])
        if isinstance(infer, Type):
            return infer
        if not isinstance(infer, str):
            return infer(op)
        if infer in dict(spec.operand_groups):
            return [value.type for value in op.group(infer)]
        type = getattr(op.attr(infer, Attribute), "type", None)
        if not isinstance(type, Type):
            raise op.malformed(f"needs a type on its attribute '{infer}'")
        return type

    def _skip_member(self, named_at: int) -> None:
        """Steps over an op of unknown syntax in a module, keeping its symbol."""
        self.position = named_at + 1
        self._scopes.forget_uses(named_at)
        op = self.op
        op.attributes, op.operands, op.successors, op.mistyped, op.regions = {}, [], [], (), [Region()]
        while not self._at_next_member():
            if self.peek()[0] == "@":
                op.attributes.setdefault("sym_name", StringAttr(symbol_name(self.peek())))
            self.skip()

    def _at_next_member(self) -> bool:
        text, following = self.peek(), self.peek(1)
        if text in (END, "}", "module", "{-#") or (text[0] in "#!" and following == "="):
            return text[0] not in "#!" or self.texts[self.position - 1] != ":"
        if is_word(text):
            return text.endswith((".func", ".module")) or ("." in text and self.at_line_start())
        if not self.at_line_start():
            return False
        if text[0] == "%":
            ahead = 1
            while self.peek(ahead) in (",", ":") or self.peek(ahead)[0] in "%0123456789":
                ahead += 1
            return self.peek(ahead) == "="
        return text[0] == "^" or (text[0] == '"' and following == "(")

    def region(self, arguments: Sequence[SSAValue] = ()) -> Region:
        region = self._region(arguments)
        if not region.blocks:
            region.blocks.append(Block())
        name = self.draft.spec.implicit_terminator if self.draft.spec else None
        operations = region.blocks[-1].operations
        last = self._specs(operations[-1].name) if operations else None
        if name and not (last.terminator if last else operations and operations[-1].name == name):
            spec = self._specs(name)
            regions = [Region([Block()]) for group in (spec.region_groups if spec else ()) if not group.arity]
            operations.append(self.build(name, regions=regions))
        return region

    def _region(self, arguments: Sequence[SSAValue]) -> Region:
        start, draft, in_module = self.position, self.draft, self._in_module
        self.expect("{")
        region = Region()
        draft.op.regions.append(region)
        self._in_module = in_module and draft.op.is_module
        self._scopes.enter()
        try:
            self._blocks(region, arguments)
            self._scopes.require_blocks()
            if draft.spec and draft.spec.isolated:
                self._scopes.require_values(start)
        except Unsupported as problem:
            if not in_module:
                raise
            # The stand-in has a region and no encoding, so that nothing can run it or take it as opaque.
            stand_in = Operation("builtin.unread", problem.location or draft.op.location, regions=[Region()])
            region.blocks = [Block(arguments=region.blocks[0].arguments, operations=[stand_in])]
            self._problem = self._problem or problem
            self._scopes.forget_uses(start)
        finally:
            self._scopes.leave()
            self._in_module = in_module
        self.position = self.closer[start] + 1
        return region

    def _blocks(self, region: Region, arguments: Sequence[SSAValue]) -> None:
        if arguments and self.peek()[0] == "^":
            raise self.error("the entry block has its arguments already, and takes no label")
        if arguments or self.peek()[0] not in "^}":
            region.blocks.append(Block(arguments=[self._scopes.define(each, self.position - 1) for each in arguments]))
        while not self.at("}"):
            if self.peek()[0] != "^":
                region.blocks[-1].operations.append(self._operation())
                continue
            start = self.position
            block = self._scopes.define_block(self.take(), start)
            declared = self.delimited("(", self.typed_argument) if self.at("(") else []
            block.arguments = [self._scopes.define(argument, start) for argument in declared]
            self.expect(":")
            region.blocks.append(block)
