export default {
  namespace: 'weather',
  operations: {
    today: {
      description: "Gives today's weather in a city. The figures are made up.",
      input: { type: 'object', properties: { city: { type: 'string' } }, required: ['city'] },
      run: ({ city }) => `It is ${city.length + 6} °C and dry in ${city}.`,
    },
  },
};
