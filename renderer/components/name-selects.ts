import type { Directive } from 'vue';

/** Names the selects inside an element. naive-ui's takes no role or name for the part that gets the focus. */
export const vNameSelects: Directive<HTMLElement, string> = (root, { value }) => {
  for (const select of root.querySelectorAll('.n-base-selection > [tabindex], .n-base-selection input')) {
    select.ariaLabel = value;
    if (select.tagName !== 'INPUT') select.role = 'combobox';
  }
};
