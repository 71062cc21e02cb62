"""The editor's documents, and their diagnostics kept up to date."""

from __future__ import annotations

import asyncio
import os
from functools import cached_property

from lsprotocol import types as lsp
from pygls.lsp.server import LanguageServer
from pygls.uris import from_fs_path, to_fs_path
from pygls.workspace import TextDocument

import shadewright
from shadewright.api.shader import STAGES, WGSL, language_of
from shadewright.base.diagnostics import WARNING, Diagnostic, Location
from shadewright.base.files import read_file, text_of
from shadewright.lsp.analysis import Analysis
from shadewright.lsp.protocol import Client, Protocol
from shadewright.lsp.text import Text
from shadewright.project.annotations import plain_text

# How long further permutations are checked, while typing and on opening or saving.
_SECONDS_TYPING = 0.03
_SECONDS_AT_REST = 1.0
# Edits that are already waiting are taken in first.
_SECONDS_OF_PATIENCE = 0.005
# Configuration, device files and headers.
_WATCHED = f"**/*.{{{','.join(['toml', 'json', 'wgsl', 'glsl', 'glsli', 'glslh', 'h', 'inc', *STAGES])}}}"


class Server(LanguageServer):
    protocol: Protocol

    def __init__(self) -> None:
        super().__init__("shadewright", shadewright.__version__, lsp.TextDocumentSyncKind.Full, protocol_cls=Protocol)
        self._analyses: dict[str, Analysis] = {}
        # The documents to check, the most urgent last, and the seconds that each may take.
        self._stale: dict[str, float] = {}
        # The open documents that are made of several files or are part of another, and whether they are WGSL.
        self._sharing: dict[str, bool] = {}
        for method in lsp.TEXT_DOCUMENT_DID_OPEN, lsp.TEXT_DOCUMENT_DID_SAVE, lsp.TEXT_DOCUMENT_DID_CLOSE:
            self.feature(method)(lambda params: self._edited(params.text_document.uri, _SECONDS_AT_REST))
        self.feature(lsp.TEXT_DOCUMENT_DID_CHANGE)(
            lambda params: self._edited(params.text_document.uri, _SECONDS_TYPING)
        )
        self.feature(lsp.WORKSPACE_DID_CHANGE_WATCHED_FILES)(lambda params: self._changed_on_disk(params.changes))
        self.feature(lsp.INITIALIZED)(lambda _: self._watch())

    @cached_property
    def client(self) -> Client:
        return Client(self.client_capabilities)

    def analysis(self, uri: str) -> Analysis:
        """A document that is not open is read from the disk, each time."""
        if uri in self._analyses:
            return self._analyses[uri]
        path, documents = _path(uri), self._documents()
        buffers = {name: each.source for name, each in documents.items()}
        if path not in documents:
            buffers[path] = text_of(read_file(path))
        language = documents[path].language_id if path in documents else None
        analysis = Analysis(path, language or "", Text(buffers[path], self.workspace.position_codec), buffers)
        if path in documents:
            self._analyses[uri] = analysis
        return analysis

    def place(self, location: Location) -> lsp.Location | None:
        """None for what has no file, such as a macro from the configuration."""
        path = os.path.normpath(location.file or "")
        document = self._documents().get(path)
        if document is not None:
            text = self.analysis(document.uri).text
        elif os.path.isfile(path):
            text = Text(text_of(read_file(path)), self.workspace.position_codec)
        else:
            return None
        uri = document.uri if document else from_fs_path(os.path.abspath(path)) or path
        return lsp.Location(uri, text.range(*text.find(location)))

    def _documents(self) -> dict[str, TextDocument]:
        """By path, since a URI can be spelled in several ways."""
        return {_path(each.uri): each for each in self.workspace.text_documents.values()}

    def _watch(self) -> None:
        if self.client.watches_files:
            options = lsp.DidChangeWatchedFilesRegistrationOptions([lsp.FileSystemWatcher(_WATCHED)])
            registration = lsp.Registration("inputs", lsp.WORKSPACE_DID_CHANGE_WATCHED_FILES, options)
            self.client_register_capability(lsp.RegistrationParams([registration]))

    def _changed_on_disk(self, changes: list[lsp.FileEvent]) -> None:
        documents = self._documents()
        if any(_path(each.uri) not in documents for each in changes):
            self._check_soon([each.uri for each in documents.values()], _SECONDS_AT_REST)

    def _edited(self, uri: str, seconds: float) -> None:
        """Has the document checked, and then the open ones that may include it or that it may include."""
        is_wgsl = language_of(_path(uri)) == WGSL
        self._check_soon([other for other, shares in self._sharing.items() if shares == is_wgsl], _SECONDS_TYPING)
        self._check_soon([uri], seconds)

    def _check_soon(self, uris: list[str], seconds: float) -> None:
        self._analyses.clear()
        if uris and not self._stale:
            asyncio.get_running_loop().call_later(_SECONDS_OF_PATIENCE, self._publish_next)
        for uri in uris:
            self._stale.pop(uri, None)
            self._stale[uri] = seconds

    def _publish_next(self) -> None:
        if self.protocol.is_shut_down:
            return
        uri, seconds = self._stale.popitem()
        if self._stale:
            asyncio.get_running_loop().call_later(_SECONDS_OF_PATIENCE, self._publish_next)
        document, found = self._documents().get(_path(uri)), []
        self._sharing.pop(uri, None)
        if document is not None:
            analysis = self.analysis(uri)
            if analysis.shares_text:
                self._sharing[uri] = analysis.language == WGSL
            placed = [self._diagnostic(each, analysis) for each in analysis.diagnostics(seconds)]
            found = [each for each in placed if each is not None]
        version = None if document is None else document.version
        self.text_document_publish_diagnostics(lsp.PublishDiagnosticsParams(uri, found, version))

    def _diagnostic(self, each: Diagnostic, analysis: Analysis) -> lsp.Diagnostic | None:
        """A fault in a header is shown at the `#include`, but a header does not show the faults of its shader."""
        related = [(note.text, note.location) for note in each.remarks if note.location and note.location.file]
        place = each.location
        is_elsewhere = place.file is not None and not analysis.is_here(place)
        if is_elsewhere:
            if analysis.is_header:
                return None
            related.insert(0, (each.message, place))
            place = next((other for _, other in related if analysis.is_here(other)), Location())
        severity = lsp.DiagnosticSeverity.Warning if each.severity == WARNING else lsp.DiagnosticSeverity.Error
        range = analysis.text.range(*analysis.text.find(place))
        diagnostic = lsp.Diagnostic(range, plain_text(each, is_elsewhere), severity, each.code, source="shadewright")
        if self.client.shows_related_places:
            diagnostic.related_information = [
                lsp.DiagnosticRelatedInformation(found, text) for text, other in related if (found := self.place(other))
            ]
        return diagnostic


def _path(uri: str) -> str:
    """A document that was never saved has only its URI."""
    return os.path.normpath(to_fs_path(uri) or uri)
