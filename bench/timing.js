export const SAMPLES = { loads: 3, batches: 7, idle: 9 };

export const median = (values) => values.toSorted((a, b) => a - b)[values.length >> 1];

/** The median seconds of each job. They take turns, so that a slow spell of the machine falls on all alike. */
export async function sideBySide(samples, jobs) {
  const times = jobs.map(() => []);
  for (let sample = 0; sample < samples; sample += 1) {
    for (const [place, job] of jobs.entries()) times[place].push(await job(sample));
  }
  return times.map(median);
}
