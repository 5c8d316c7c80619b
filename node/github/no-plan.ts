/** Replaces the comment when a push cannot be planned, so that nobody approves the push before it. */
export function noPlanMarkdown(env: NodeJS.ProcessEnv): string {
  const { GITHUB_SERVER_URL: server, GITHUB_REPOSITORY: repository, GITHUB_RUN_ID: run } = env;
  const log =
    server && repository && run ? `[job's log](${server}/${repository}/actions/runs/${run})` : "job's log";
  return `## delta-engine: no plan\n\nThe latest push could not be planned. The ${log} says why.\n`;
}
