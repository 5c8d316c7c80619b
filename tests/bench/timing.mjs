export const median = (values) => values.toSorted((a, b) => a - b)[Math.floor(values.length / 2)];

/** The median time of `work` in milliseconds, after it has run `warmUps` times. */
export async function timed(work, { runs = 15, warmUps = 5 } = {}) {
  const times = [];
  for (let run = -warmUps; run < runs; run += 1) {
    const started = performance.now();
    await work();
    if (run >= 0) times.push(performance.now() - started);
  }
  return median(times);
}

export const rounded = (value, digits = 1) => Number(value.toFixed(digits));

export function show(title, rows) {
  console.log(`\n${title}`);
  console.table(rows);
}
