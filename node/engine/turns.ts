/** Runs tasks one after another. One that is cancelled changes nothing, so it need not wait to say so. */
export function takingTurns() {
  let allDone: Promise<unknown> = Promise.resolve();
  return <Result>(task: () => Promise<Result>, signal: AbortSignal | undefined): Promise<Result> => {
    const earlier = allDone;
    const result = new Promise<void>((resolve) => {
      const start = () => {
        signal?.removeEventListener("abort", start);
        resolve();
      };
      signal?.addEventListener("abort", start);
      if (signal?.aborted) start();
      earlier.then(start);
    }).then(task);
    allDone = Promise.allSettled([earlier, result]).then(() => {});
    return result;
  };
}
