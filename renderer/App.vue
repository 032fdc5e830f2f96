<script setup lang="ts">
import { darkTheme, type GlobalThemeOverrides, NConfigProvider, NMessageProvider } from 'naive-ui';
import { shallowRef } from 'vue';
import AppFrame from './frame/AppFrame.vue';

const dark = matchMedia('(prefers-color-scheme: dark)');

/** naive-ui computes with its colours, so it needs the values of the variables rather than their names. */
function readOverrides(): GlobalThemeOverrides {
  const style = getComputedStyle(document.documentElement);
  const color = (name: string): string => style.getPropertyValue(`--${name}`);
  return {
    common: {
      primaryColor: color('accent'),
      primaryColorHover: color('accent-hover'),
      primaryColorPressed: color('accent-hover'),
      primaryColorSuppl: color('accent'),
      infoColor: color('accent'),
      errorColor: color('danger'),
      placeholderColor: color('muted'),
      textColor1: color('ink'),
      textColor2: color('ink'),
      bodyColor: color('paper'),
      cardColor: color('paper'),
      modalColor: color('panel'),
      popoverColor: color(dark.matches ? 'hover' : 'paper'),
      borderColor: color('edge'),
      borderRadius: '4px',
      fontSize: '13px',
      fontSizeSmall: '13px',
      fontSizeMedium: '13px',
    },
  };
}

const readTheme = (): InstanceType<typeof NConfigProvider>['$props'] => ({
  theme: dark.matches ? darkTheme : null,
  themeOverrides: readOverrides(),
});
const theme = shallowRef(readTheme());
dark.addEventListener('change', () => (theme.value = readTheme()));
</script>

<template>
  <NConfigProvider abstract v-bind="theme">
    <NMessageProvider placement="bottom" keep-alive-on-hover>
      <AppFrame />
    </NMessageProvider>
  </NConfigProvider>
</template>
