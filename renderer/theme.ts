import { shallowRef } from 'vue';

const scheme = matchMedia('(prefers-color-scheme: dark)');
export const isDark = shallowRef(scheme.matches);
scheme.addEventListener('change', () => (isDark.value = scheme.matches));
