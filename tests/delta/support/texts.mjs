// biome-ignore-all lint/suspicious/noTemplateCurlyInString: Spark substitutes these, which is the point

/** Text that is easily damaged on its way through SQL. */
export const AWKWARD_TEXTS = [
  "it's",
  "'' two quotes, and one at the end '",
  "back\\slash \\n \\' \\% \\_ \\u0041 and one at the end \\",
  '`backticks` and "double quotes"',
  "two\nlines,\r\nand a\ttab",
  "${x} ${env:HOME} ${spark.app.name} $\\{x} $${x}",
  "emoji 🧊👩‍👩‍👧, ß, İ and 数据",
  "'); DROP TABLE t; -- /* :name ? {0} %s",
];

/** Names that need backticks, and column mapping. */
export const AWKWARD_NAMES = [
  "it's",
  "back`tick",
  "a.b",
  "two words",
  "a,b;{c}(d)=e",
  "select",
  "Größe 🧊",
  "a\\b",
  "1st",
  "new\nline",
  ":name",
];
