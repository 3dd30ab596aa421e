/**
 * Texts on unrelated subjects, written by a model. Their mean is an encoder's centre: seen from there, unrelated texts
 * have a similarity near 0 by any encoder, so one threshold serves them all.
 */
export const NEUTRAL = [
  'The kettle was left on the stove overnight.',
  'Why do herons stand on one leg?',
  'Granite forms when magma cools slowly underground.',
  'Who composed that waltz?',
  'She sold the orchard and moved to the coast.',
  'How many stitches does a mitten need?',
  'The committee met twice and agreed on nothing.',
  'What is the tallest kind of cactus?',
  'Fold the egg whites in gently, then bake until golden.',
  'When was the lighthouse built?',
  'Prices rose slightly in the second half of the century.',
  'Where do eels spawn?',
  'A prime number has exactly two divisors.',
  'The goalkeeper injured her wrist in the final.',
  '河边的柳树春天最先发芽。',
  '这首诗是谁写的？',
  '他们在山脚下开了一家面馆。',
  '骆驼能走多远？',
  'Der Zug hatte wieder Verspätung.',
  '¿Cuándo florecen los almendros?',
];
