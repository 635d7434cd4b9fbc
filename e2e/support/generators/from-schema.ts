/** Values for a JSON Schema: ones that fit it, and ones that break it in exactly one place. */
import fc from 'fast-check';
import { z } from 'zod';
import { oddText, oddWord, valuesOfType } from './values.js';

export const schemaOf = (zodSchema) =>
  z.toJSONSchema(zodSchema, { io: 'input', unrepresentable: 'any' });

/**
 * Every id is `id`, and other numbers are small, so that a request which succeeds changes nothing
 * that another test reads. With `isOdd`, text is odd and optional members come and go.
 */
export function fitting(schema, { id, isOdd = false }, name = '') {
  const inner = (part, key = name) => fitting(part, { id, isOdd }, key);
  const choices = schema.oneOf ?? schema.anyOf;
  if (choices) return fc.oneof(...choices.map((choice) => inner(choice)));
  if ('const' in schema) return fc.constant(schema.const);
  if (schema.enum) return fc.constantFrom(...schema.enum);

  switch (schema.type) {
    case 'object': {
      const { properties = {} } = schema;
      const needed = schema.required ?? Object.keys(properties).slice(0, 1);
      const keys = isOdd ? Object.keys(properties) : needed;
      const members = keys.map((key) => [key, inner(properties[key], key)]);
      return fc.record(Object.fromEntries(members), { requiredKeys: needed });
    }
    case 'array':
      return fc.array(inner(schema.items), { minLength: 1, maxLength: 2 });
    case 'integer':
    case 'number':
      return fc.constant(/(^|[a-z](?=I))[iI]ds?$/.test(name) ? id : (schema.minimum ?? 0));
    case 'string': {
      if (schema.format === 'date-time' && !isOdd) return fc.constant('2999-01-01T00:00:00Z');
      const plain = schema.pattern
        ? fc.stringMatching(new RegExp(schema.pattern))
        : fc.constant(schema.default || 'x'.repeat(schema.minLength || 1));
      return isOdd ? fc.tuple(oddText, plain).map((parts) => parts.join('')) : plain;
    }
    default:
      return valuesOfType[schema.type] ?? valuesOfType.null;
  }
}

/**
 * A list of arbitraries, one for each way to break the schema. Each gives `{ value, place }`, where
 * `place` is the member that a refusal must name. A schema marked `asText` is for a URL or a
 * header, where there are no types.
 */
export function breaches(schema, options, place = '') {
  if (schema.oneOf) return schema.oneOf.flatMap((choice) => breaches(choice, options, place));
  const here = wrongValues(schema).map((values) => values.map((value) => ({ value, place })));
  if (schema.type === 'array') {
    const items = breaches({ ...schema.items, asText: schema.asText }, options, place);
    const item = fitting(schema.items, options, place);
    // Numbers differ, since a repeated id may count once.
    const overfull = (each) =>
      Array.from({ length: schema.maxItems + 1 }, (_, n) =>
        Number.isInteger(each) ? each + n : each,
      );
    return [
      ...here,
      ...items.map((wrong) => wrong.map((found) => ({ ...found, value: [found.value] }))),
      ...(schema.maxItems ? [item.map((each) => ({ value: overfull(each), place }))] : []),
    ];
  }
  if (schema.type !== 'object') return here;

  const withMember = (key, wrong) =>
    fc
      .tuple(fitting(schema, options), wrong)
      .map(([rest, found]) => ({ ...found, value: { ...rest, [key]: found.value } }));
  const members = Object.entries(schema.properties ?? {}).flatMap(([key, member]) => {
    const canBeMissing = schema.required?.includes(key) && !schema.asText;
    const missing = canBeMissing ? [fc.constant({ value: undefined, place: key })] : [];
    return [...breaches(member, options, key), ...missing].map((wrong) => withMember(key, wrong));
  });
  if (schema.additionalProperties === false) {
    members.push(withMember('colour', fc.constant({ value: 'red', place: 'colour' })));
  }
  return [...here, ...members];
}

function wrongValues(schema) {
  const { type, asText, minimum, maximum, maxLength, pattern } = schema;
  const isOtherType = (other) => other !== type && !(type === 'number' && other === 'integer');
  const otherTypes = Object.keys(valuesOfType).filter(isOtherType);
  const limits = [minimum - 1, maximum + 1].filter(Number.isFinite);
  const words = schema.enum ?? schema.const;
  return [
    typeof type === 'string' &&
      !asText &&
      fc.oneof(...otherTypes.map((other) => valuesOfType[other])),
    (words || (asText && type === 'integer')) && oddWord,
    limits.length > 0 && fc.constantFrom(...limits),
    maxLength && fc.constantFrom('x', 'é').map((letter) => letter.repeat(maxLength + 1)),
    pattern && oddWord.filter((word) => !new RegExp(pattern).test(word.trim())),
  ].filter(Boolean);
}
