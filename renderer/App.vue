<script setup lang="ts">
import { darkTheme, type GlobalThemeOverrides, NConfigProvider, NMessageProvider } from 'naive-ui';
import { computed } from 'vue';
import AppFrame from './frame/AppFrame.vue';
import { isDark } from './theme.ts';

const small = { size: 'small' } as const;
const SIZES = { Button: small, Checkbox: small, DataTable: small, Input: small, Radio: small, Select: small };

/** naive-ui computes with its colours, so it needs the values of the variables rather than their names. */
const overrides = computed((): GlobalThemeOverrides => {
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
      popoverColor: color(isDark.value ? 'hover' : 'paper'),
      borderColor: color('edge'),
      borderRadius: '4px',
      fontSize: '13px',
      fontSizeSmall: '13px',
      fontSizeMedium: '13px',
    },
    DataTable: { tdPaddingSmall: '3px 10px', thPaddingSmall: '5px 10px' },
  };
});
</script>

<template>
  <NConfigProvider
    abstract
    :theme="isDark ? darkTheme : null"
    :theme-overrides="overrides"
    :component-options="SIZES"
  >
    <NMessageProvider placement="bottom" keep-alive-on-hover>
      <AppFrame />
    </NMessageProvider>
  </NConfigProvider>
</template>
