// Fields as the form has them, to a JSON Schema and back.

const nullable = (schema) => ({ anyOf: [schema, { type: "null" }] });

export const [CHOICE, ROWS, OTHER] = ["Choice", "List of rows", "As it was defined"];

const DEFINITIONS = {
  Text: () => nullable({ type: "string" }),
  Number: () => nullable({ type: "number" }),
  "Whole number": () => nullable({ type: "integer" }),
  Date: () => nullable({ type: "string", format: "date" }),
  "Yes or no": () => nullable({ type: "boolean" }),
  [CHOICE]: ({ choices = [] }) => nullable({ type: "string", enum: choices }),
  List: () => ({ type: "array", items: { type: "string" } }),
  [ROWS]: ({ parts = [] }) => ({ type: "array", items: schemaOf(parts) }),
};

export const TYPES = Object.keys(DEFINITIONS);

/** `frame` is the schema that the fields came from. All else that it says is kept. */
export function schemaOf(fields, frame = { type: "object", additionalProperties: false }) {
  const properties = Object.fromEntries(fields.map((field) => [field.name, definitionOf(field)]));
  const wasOptional = (name) => Object.hasOwn(frame.properties ?? {}, name) && !frame.required?.includes(name);
  return { ...frame, properties, required: fields.map(({ name }) => name).filter((name) => !wasOptional(name)) };
}

function definitionOf(field) {
  const { description: _, ...definition } = field.type === OTHER ? field.definition : DEFINITIONS[field.type](field);
  return field.description ? { ...definition, description: field.description } : definition;
}

/** A field that the form has no type for keeps its definition. Null, if there are no fields. */
export function fieldsOf(schema) {
  const entries = Object.entries(schema?.properties ?? {});
  if (!entries.length || entries.some(([, definition]) => typeof definition !== "object")) return null;
  return entries.map(([name, definition]) => {
    const [choices, parts] = [definition.anyOf?.[0]?.enum, fieldsOf(definition.items) ?? undefined];
    const field = { name, description: definition.description ?? "", choices, parts, definition };
    const fits = (type) => isSame(definitionOf({ ...field, type }), definition);
    const isTypable = (choices ?? []).every((each) => typeof each === "string" && /^[^,\s]([^,]*[^,\s])?$/.test(each));
    return { ...field, type: (isTypable && TYPES.find(fits)) || OTHER };
  });
}

export function isSame(one, other) {
  if (!(one && other && typeof one === "object" && typeof other === "object")) return one === other;
  const keys = Object.keys(one);
  return keys.length === Object.keys(other).length && keys.every((key) => isSame(one[key], other[key]));
}
