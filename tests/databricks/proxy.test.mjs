import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { createServer } from "node:http";
import { connect } from "node:net";
import { test } from "node:test";
import { createServer as createTlsServer } from "node:tls";
import { workspace } from "../support/cli.mjs";
import { setUp, table } from "./fixtures.mjs";

async function listen(t, server) {
  await once(server.listen(0, "127.0.0.1"), "listening");
  t.after(() => server.close());
  return server.address().port;
}

function pipeTo(port, socket) {
  const upstream = connect(port, "127.0.0.1");
  for (const end of [socket, upstream])
    end.on("error", () => [socket, upstream].map((each) => each.destroy()));
  socket.pipe(upstream).pipe(socket);
}

test("HTTPS_PROXY and NO_PROXY", async (t) => {
  const { warehouse } = await setUp(t);
  const folder = workspace(t, { "tables.json": { tables: [table("orders")] } });
  const request =
    "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -keyout key.pem -out cert.pem";
  const subject = "-subj /CN=test -addext subjectAltName=DNS:localhost";
  execFileSync("openssl", `${request} ${subject}`.split(" "), { cwd: folder.root, stdio: "pipe" });
  const keys = { key: folder.read("key.pem"), cert: folder.read("cert.pem") };
  const tlsPort = await listen(
    t,
    createTlsServer(keys, (socket) => pipeTo(warehouse.server.address().port, socket)),
  );

  const tunnels = [];
  const proxy = createServer().on("connect", ({ url, headers }, socket) => {
    tunnels.push({ url, headers });
    if (headers["proxy-authorization"] !== `Basic ${btoa("me:s3cret")}`)
      return socket.end("HTTP/1.1 407 No\r\n\r\n");
    socket.write("HTTP/1.1 200 OK\r\n\r\n");
    pipeTo(tlsPort, socket);
  });
  const proxyPort = await listen(t, proxy);
  const plan = (env) => {
    tunnels.length = 0;
    const usual = {
      ...warehouse.env,
      DATABRICKS_HOST: `localhost:${tlsPort}`,
      HTTPS_PROXY: `http://me:s3cret@127.0.0.1:${proxyPort}`,
      NODE_EXTRA_CA_CERTS: "cert.pem",
    };
    return folder.run("plan tables.json --quiet", { env: { ...usual, ...env } });
  };

  const proxied = await plan({ NO_PROXY: "host,localhost:1" });
  assert.deepEqual([proxied.code, proxied.stderr], [0, ""]);
  assert.equal(tunnels[0].url, `localhost:${tlsPort}`);
  assert.doesNotMatch(JSON.stringify(tunnels), /dapi/);

  for (const env of [{ NO_PROXY: "a.example, .LOCALHOST" }, { no_proxy: "*" }, warehouse.env]) {
    assert.deepEqual([(await plan(env)).code, tunnels], [0, []]);
  }

  const refused = await plan({ HTTPS_PROXY: `me:wrong-s3cret@127.0.0.1:${proxyPort}` });
  assert.match(refused.stderr, /407.*HTTPS_PROXY/);
  assert.doesNotMatch(refused.stderr, /s3cret/);
  assert.match((await plan({ NODE_EXTRA_CA_CERTS: "" })).stderr, /certificate.*NODE_EXTRA_CA_CERTS/);
});
