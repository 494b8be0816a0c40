import './no-eval.ts';
import '@vscode/codicons/dist/codicon.css';
import './styles/base.css';
import './styles/table.css';
import './styles/detail.css';
import './styles/overview.css';
import './styles/lifecycle.css';
import { render } from 'preact';
import { registerToolkit } from './controls/toolkit.ts';
import { App } from './shell/app.tsx';
import { keepFocus } from './shell/keep-focus.ts';
import { Store } from './state/store.ts';

registerToolkit();
const store = new Store(acquireVsCodeApi());
window.addEventListener('message', (event) => store.receive(event.data));
render(<App store={store} />, document.body);
keepFocus();
store.send({ type: 'ready' });
