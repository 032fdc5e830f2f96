import { createApp } from 'vue';
import App from './App.vue';
import { listenForCommands } from './commands.ts';
import './style.css';

listenForCommands();
createApp(App).mount('#app');
