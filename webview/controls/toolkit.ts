import {
  provideVSCodeDesignSystem,
  vsCodeButton,
  vsCodeCheckbox,
  vsCodeDropdown,
  vsCodeOption,
  vsCodePanels,
  vsCodePanelTab,
  vsCodePanelView,
  vsCodeTextField,
} from '@vscode/webview-ui-toolkit';
import type { HTMLAttributes } from 'preact';

// The toolkit is archived. Only this file imports it and only this folder uses its tags, so it is cheap to replace.
// Its badge and its progress ring have inline styles, which the content security policy forbids.

export function registerToolkit(): void {
  provideVSCodeDesignSystem().register(
    vsCodeButton(),
    vsCodeCheckbox(),
    vsCodeDropdown(),
    vsCodeOption(),
    vsCodePanels(),
    vsCodePanelTab(),
    vsCodePanelView(),

    vsCodeTextField(),
  );
}

type Tag<Properties = unknown> = HTMLAttributes<HTMLElement & Properties> & Partial<Properties>;

declare module 'preact' {
  // eslint-disable-next-line @typescript-eslint/no-namespace -- JSX tags can be declared in no other way.
  namespace JSX {
    interface IntrinsicElements {
      'vscode-button': Tag<{ appearance: 'primary' | 'secondary' | 'icon' }>;
      'vscode-checkbox': Tag<{ checked: boolean; disabled: boolean }>;
      'vscode-dropdown': Tag<{ value: string }>;
      'vscode-option': Tag<{ value: string; selected: boolean }>;
      'vscode-panels': Tag<{ activeid: string }>;
      'vscode-panel-tab': Tag;
      'vscode-panel-view': Tag;

      'vscode-text-field': Tag<{ value: string; placeholder: string }>;
    }
  }
}
