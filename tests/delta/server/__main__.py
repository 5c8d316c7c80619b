"""Prints the server's URL, then serves until stdin closes, so it never outlives its parent."""

import argparse
import os
import sys
import threading
from pathlib import Path

from .api import ApiServer
from .spark import Spark
from .warehouse import Warehouse


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--jars", type=Path, required=True, help="holds Delta Lake's jars")
    parser.add_argument("--data", type=Path, required=True, help="an empty folder for tables")
    parser.add_argument("--warehouse-id", required=True)
    arguments = parser.parse_args()
    token = os.environ["DELTA_SERVER_TOKEN"]

    spark = Spark(arguments.jars, arguments.data)
    server = ApiServer(Warehouse(spark), arguments.warehouse_id, token)
    threading.Thread(target=server.serve_forever, daemon=True).start()
    print(f"http://127.0.0.1:{server.server_port}", flush=True)
    sys.stdin.read()
    server.shutdown()
    spark.stop()


if __name__ == "__main__":
    main()
