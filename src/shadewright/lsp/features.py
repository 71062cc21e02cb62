"""The protocol's requests, answered from an `Analysis`."""

from __future__ import annotations

from lsprotocol import types as lsp

from shadewright.lsp.analysis import Analysis
from shadewright.lsp.names import Name
from shadewright.lsp.server import Server

_MOST_OVERLOADS = 12
_COMPLETION_KINDS = {
    lsp.SymbolKind.Function: lsp.CompletionItemKind.Function,
    lsp.SymbolKind.Struct: lsp.CompletionItemKind.Struct,
    lsp.SymbolKind.Field: lsp.CompletionItemKind.Field,
    lsp.SymbolKind.Constant: lsp.CompletionItemKind.Constant,
}

server = Server()


@server.feature(lsp.TEXT_DOCUMENT_HOVER)
def _hover(params: lsp.HoverParams) -> lsp.Hover | None:
    analysis = server.analysis(params.text_document.uri)
    start, end = analysis.text.word(analysis.text.offset(params.position))
    names, needs = analysis.meanings(start, end), analysis.needs(start)
    lines = [name.text for name in names]
    if not names and not analysis.text.owners(start):
        lines = analysis.names.built_in(analysis.text.source[start:end])
    if start == end or not (lines or needs):
        return None
    lines[_MOST_OVERLOADS:] = [f"// and {len(lines) - _MOST_OVERLOADS} more"] * (len(lines) > _MOST_OVERLOADS)
    if server.client.hover_format == lsp.MarkupKind.Markdown:
        lines = lines and [f"```{analysis.language}", *(line.replace("`", "'") for line in lines), "```"]
        needs = [f"`{need}`" for need in needs]
    parts = ["\n".join(lines), *(name.facts for name in names), *needs]
    content = lsp.MarkupContent(server.client.hover_format, "\n\n".join(filter(None, parts)))
    return lsp.Hover(content, analysis.text.range(start, end))


@server.feature(lsp.TEXT_DOCUMENT_DEFINITION)
def _definition(params: lsp.DefinitionParams) -> list[lsp.Location]:
    analysis = server.analysis(params.text_document.uri)
    names = analysis.meanings(*analysis.text.word(analysis.text.offset(params.position)))
    return [place for name in names if name.location.line and (place := server.place(name.location))]


@server.feature(lsp.TEXT_DOCUMENT_COMPLETION, lsp.CompletionOptions(trigger_characters=["."]))
def _completion(params: lsp.CompletionParams) -> list[lsp.CompletionItem]:
    analysis = server.analysis(params.text_document.uri)
    start, _ = analysis.text.word(analysis.text.offset(params.position))
    items: dict[str, lsp.CompletionItem] = {}
    for name in analysis.visible(start):
        kind = server.client.completion_kind(_COMPLETION_KINDS.get(name.kind, lsp.CompletionItemKind.Variable))
        items.setdefault(
            name.name, lsp.CompletionItem(name.name, kind=kind, detail=name.text, sort_text=f"0{name.name}")
        )
    for word in [] if analysis.text.owners(start) else analysis.names.predeclared:
        items.setdefault(word, lsp.CompletionItem(word))
    return list(items.values())


@server.feature(lsp.TEXT_DOCUMENT_DOCUMENT_SYMBOL)
def _symbols(params: lsp.DocumentSymbolParams) -> list[lsp.DocumentSymbol] | list[lsp.SymbolInformation]:
    uri = params.text_document.uri
    analysis = server.analysis(uri)
    names = [each for each in analysis.names.declared if not each.is_local and analysis.is_here(each.location)]
    symbols = sorted([_symbol(each, analysis) for each in names], key=lambda each: each.selection_range.start)
    if server.client.nests_symbols:
        return symbols
    return [
        lsp.SymbolInformation(
            lsp.Location(uri, each.range), each.name, each.kind, container_name=None if each is outer else outer.name
        )
        for outer in symbols
        for each in (outer, *(outer.children or []))
    ]


def _symbol(name: Name, analysis: Analysis) -> lsp.DocumentSymbol:
    text, own = analysis.text, analysis.text.find(name.location)
    whole = own if name.kind == lsp.SymbolKind.Field else text.declaration(*own)
    fields = name.members() if name.kind == lsp.SymbolKind.Struct else []
    children = [_symbol(each, analysis) for each in fields if analysis.is_here(each.location)]
    kind = server.client.symbol_kind(name.kind)
    return lsp.DocumentSymbol(name.name, kind, text.range(*whole), text.range(*own), name.text, children=children)
