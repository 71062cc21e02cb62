"""The parts of LSP 3.17 that pygls leaves to a server: the order of messages, and what the client can take."""

from __future__ import annotations

from functools import reduce
from typing import Any

from lsprotocol import types as lsp
from pygls.exceptions import JsonRpcException
from pygls.protocol import JsonRPCNotification, LanguageServerProtocol

# A client that lists no kinds knows only those of the protocol's first version.
_OLDER_SYMBOLS = {lsp.SymbolKind.Struct: lsp.SymbolKind.Class, lsp.SymbolKind.TypeParameter: lsp.SymbolKind.Class}
_OLDER_COMPLETIONS = {
    lsp.CompletionItemKind.Struct: lsp.CompletionItemKind.Class,
    lsp.CompletionItemKind.Constant: lsp.CompletionItemKind.Value,
}


class Protocol(LanguageServerProtocol):
    """Every request gets an answer, even one that is malformed or out of its turn."""

    @property
    def is_shut_down(self) -> bool:
        return self._shutdown

    def structure_message(self, data: dict[str, Any]) -> Any:
        if "jsonrpc" in data and "method" in data:
            data.setdefault("params", None)
        try:
            return super().structure_message(data)
        except JsonRpcException as error:
            if "id" not in data or "method" not in data:
                raise
            self._send_response(data["id"], error=error.to_response_error())
            return JsonRPCNotification("$/answered", self.VERSION, None)

    def handle_message(self, message: Any) -> None:
        refusal = self._refusal(getattr(message, "method", None))
        if refusal is None:
            super().handle_message(message)
        elif hasattr(message, "id"):
            self._send_response(message.id, error=refusal)

    def _refusal(self, method: str | None) -> lsp.ResponseError | None:
        has_started = self._workspace is not None
        if method in (None, lsp.EXIT):
            return None
        if self._shutdown:
            return lsp.ResponseError(lsp.ErrorCodes.InvalidRequest, "the server is shut down")
        if method == lsp.INITIALIZE and has_started:
            return lsp.ResponseError(lsp.ErrorCodes.InvalidRequest, "the server is initialized already")
        if method != lsp.INITIALIZE and not has_started:
            return lsp.ResponseError(lsp.ErrorCodes.ServerNotInitialized, "`initialize` comes first")
        return None


class Client:
    """What the editor has said that it understands."""

    def __init__(self, capabilities: lsp.ClientCapabilities) -> None:
        def has(name: str) -> Any:
            return reduce(lambda group, key: group and getattr(group, key), name.split("."), capabilities)

        self.watches_files = bool(has("workspace.did_change_watched_files.dynamic_registration"))
        self.shows_related_places = bool(has("text_document.publish_diagnostics.related_information"))
        self.nests_symbols = bool(has("text_document.document_symbol.hierarchical_document_symbol_support"))
        self.hover_format = lsp.MarkupKind((has("text_document.hover.content_format") or ["plaintext"])[0])
        self._symbols = {} if has("text_document.document_symbol.symbol_kind.value_set") else _OLDER_SYMBOLS
        self._completions = {} if has("text_document.completion.completion_item_kind.value_set") else _OLDER_COMPLETIONS

    def symbol_kind(self, kind: lsp.SymbolKind) -> lsp.SymbolKind:
        return self._symbols.get(kind, kind)

    def completion_kind(self, kind: lsp.CompletionItemKind) -> lsp.CompletionItemKind:
        return self._completions.get(kind, kind)
