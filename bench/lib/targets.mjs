export const atMost = (limit) => ({
  text: `<= ${limit}`,
  isMet: (values) => values.every((v) => v <= limit),
});

export const atLeast = (limit) => ({
  text: `>= ${limit}`,
  isMet: (values) => values.every((v) => v >= limit),
});

/** For a cost per unit of work. One that grew with the work would be ten times as high. */
export const FLAT = { text: 'grows <= 1.5x', isMet: ([tenth, whole]) => whole <= 1.5 * tenth };
