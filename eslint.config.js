import js from "@eslint/js";
import globals from "globals";

const MARKUP_SINKS = ["innerHTML", "outerHTML", "insertAdjacentHTML", "cssText"];

export default [
  // The same files as clients/js/src, through a symlink.
  { ignores: ["service/web/static/eonlog"] },
  js.configs.recommended,
  {
    languageOptions: { ecmaVersion: 2023, globals: globals.browser },
    rules: {
      eqeqeq: "error",
      "no-console": "error",
      "no-eval": "error",
      "no-var": "error",
      "prefer-const": "error",
      "no-restricted-properties": [
        "error",
        ...MARKUP_SINKS.map((property) => ({ property, message: "Build it with `h`, so that text stays text." })),
      ],
    },
  },
  {
    files: ["service/web/static/boards/**"],
    rules: {
      "no-restricted-globals": ["error", { name: "fetch", message: "A board draws; the page sends." }],
      "no-restricted-imports": ["error", { patterns: ["**/shell/*", "**/pages/*"] }],
    },
  },
];
