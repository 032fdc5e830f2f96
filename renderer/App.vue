<script setup lang="ts">
import { type GlobalThemeOverrides, NConfigProvider, NMessageProvider } from 'naive-ui';
import { ACCENT } from '../core/figures/style.ts';
import AppFrame from './components/AppFrame.vue';

const theme: GlobalThemeOverrides = {
  common: {
    primaryColor: ACCENT,
    primaryColorHover: '#1683c0',
    primaryColorPressed: '#005d92',
    infoColor: ACCENT,
    errorColor: '#b3261e',
    placeholderColor: '#5b6675',
    borderRadius: '4px',
    fontSize: '13px',
    fontSizeSmall: '13px',
    fontSizeMedium: '13px',
  },
};
</script>

<template>
  <NConfigProvider abstract :theme-overrides="theme">
    <NMessageProvider placement="bottom">
      <AppFrame />
    </NMessageProvider>
  </NConfigProvider>
</template>
