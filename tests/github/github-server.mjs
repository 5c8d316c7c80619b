// A loopback stand-in for the part of GitHub's API that keeps comments, on pull request 7 of acme/tables.
import { once } from "node:events";
import { createServer } from "node:http";
import { text } from "node:stream/consumers";

export const TOKEN = "ghs_test-token-0123456789";
export const BOT = "github-actions[bot]";

export async function startGitHub(t) {
  const github = new GitHub();
  await once(github.server.listen(0, "127.0.0.1"), "listening");
  t.after(() => {
    github.server.closeAllConnections();
    github.server.close();
  });
  return github;
}

class GitHub {
  login = BOT;
  readOnly = false;
  comments = [];
  requests = [];
  /** May answer in the API's place, with `[status, body, headers]` or "drop". */
  intercept = () => undefined;
  #lastId = 0;

  server = createServer(async (request, response) => {
    const seen = { method: request.method, url: new URL(request.url, this.url), body: await text(request) };
    this.requests.push(seen);
    const reply = this.intercept(seen) ?? this.#answer(seen, request.headers);
    if (reply === "drop") return request.socket.destroy();
    const [status, body, headers] = reply;
    response.writeHead(status, headers).end(typeof body === "string" ? body : JSON.stringify(body));
  });

  get url() {
    return `http://127.0.0.1:${this.server.address().port}`;
  }

  /** What a workflow's step is given, with its files in a `workspace`. */
  env(folder, event = { pull_request: { number: 7 } }) {
    folder.write({ "../event.json": event, "../summary.md": "" });
    return {
      GITHUB_API_URL: this.url,
      GITHUB_REPOSITORY: "acme/tables",
      GITHUB_EVENT_PATH: folder.path("../event.json"),
      GITHUB_STEP_SUMMARY: folder.path("../summary.md"),
    };
  }

  add(login, body) {
    const id = ++this.#lastId;
    const comment = { id, body, user: login && { login }, html_url: `${this.url}/pull/7#issuecomment-${id}` };
    this.comments.push(comment);
    return comment;
  }

  #answer({ method, url, body }, headers) {
    if (headers.authorization !== `Bearer ${TOKEN}`) return [401, { message: "Bad credentials" }];
    const route = `${method} ${url.pathname.replace("/repos/acme/tables/issues", "")}`;
    if (route === "POST /graphql") return [200, { data: { viewer: { login: this.login } } }];
    if (route === "GET /7/comments") {
      const size = Math.min(Number(url.searchParams.get("per_page") ?? 30), 100);
      const start = (Number(url.searchParams.get("page") ?? 1) - 1) * size;
      return [200, this.comments.slice(start, start + size)];
    }
    if (this.readOnly) return [403, { message: "Resource not accessible by integration" }];
    const written = JSON.parse(body).body;
    if (written.length > 65_536) return [422, { message: "Body is too long (maximum is 65536 characters)" }];
    if (route === "POST /7/comments") return [201, this.add(this.login, written)];
    // As on GitHub, write access is enough to edit anyone's comment.
    const comment = this.comments.find(({ id }) => route === `PATCH /comments/${id}`);
    return comment ? [200, Object.assign(comment, { body: written })] : [404, { message: "Not Found" }];
  }
}
