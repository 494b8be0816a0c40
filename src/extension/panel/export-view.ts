import { UserError } from '../../common/errors.ts';
import type { PageRequest } from '../../protocol/panel.ts';
import { exportToFile } from './files.ts';
import { sheetOfView, type Held } from './sheets/sheet-of-view.ts';

export async function exportView({ view, arrangement }: PageRequest & { type: 'export' }, held: Held): Promise<void> {
  const sheet = sheetOfView(view, arrangement, held);
  if (!sheet) throw new UserError('input', 'This view has nothing to export yet.', 'Wait for it to load.');
  await exportToFile(sheet);
}
