"""The HTTP routes, on loopback and behind a token: whoever runs SQL here can read local files."""

import hmac
import json
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import unquote, urlsplit

from .column_types import Json
from .describe import table_info
from .executions import Executions
from .names import Name
from .warehouse import Warehouse


class ApiServer(ThreadingHTTPServer):
    request_queue_size = 128

    def __init__(self, warehouse: Warehouse, warehouse_id: str, token: str) -> None:
        super().__init__(("127.0.0.1", 0), Handler)
        self.token = token
        self._warehouse_id = warehouse_id
        self._metastore = warehouse.metastore
        self._executions = Executions(warehouse)

    def answer(self, method: str, path: list[str], body: bytes) -> Json:
        """Raises `LookupError` for what is not there, and `ValueError` for a bad request."""
        match method, path:
            case "POST", ["api", "2.0", "sql", "statements"]:
                request = json.loads(body)
                if request.get("warehouse_id") != self._warehouse_id or "statement" not in request:
                    raise ValueError("Give a statement and this server's warehouse_id.")
                return self._executions.submit(request)
            case "GET", ["api", "2.0", "sql", "statements", identifier]:
                return self._executions.status(identifier)
            case "GET", ["api", "2.0", "sql", "statements", identifier, "result", "chunks", index]:
                return self._executions.chunk(identifier, int(index))
            case "POST", ["api", "2.0", "sql", "statements", identifier, "cancel"]:
                return self._executions.cancel(identifier)
            case "GET", ["api", "2.0", "sql", "warehouses", self._warehouse_id]:
                return {"id": self._warehouse_id, "name": "Local Spark", "state": "RUNNING"}
            case "GET", ["api", "2.1", "unity-catalog", "tables", name] if name.count(".") == 2:
                return table_info(self._metastore.tables[Name(*name.lower().split("."))])
        raise LookupError(path)


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True
    server: ApiServer

    def do_GET(self) -> None:
        status, document = self._respond()
        body = json.dumps(document).encode()
        self.send_response(status)
        self.send_header("Content-Type", "application/json")
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    def do_POST(self) -> None:
        self.do_GET()

    def log_request(self, code: int | str = "-", size: int | str = "-") -> None:
        """Requests are too many to be worth a line each."""

    def _respond(self) -> tuple[HTTPStatus, Json]:
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        given = self.headers.get("Authorization", "")
        if not hmac.compare_digest(given.encode(), f"Bearer {self.server.token}".encode()):
            return HTTPStatus.UNAUTHORIZED, _error("UNAUTHENTICATED", "Invalid access token.")
        path = [unquote(part) for part in urlsplit(self.path).path.strip("/").split("/")]
        try:
            return HTTPStatus.OK, self.server.answer(self.command, path, body)
        except LookupError:
            return HTTPStatus.NOT_FOUND, _error("NOT_FOUND", f"{self.path} does not exist.")
        except ValueError as error:
            return HTTPStatus.BAD_REQUEST, _error("INVALID_PARAMETER_VALUE", str(error))


def _error(code: str, message: str) -> Json:
    return {"error_code": code, "message": message}
