import { Checkbox, Text } from '@mantine/core';
import { type ReactNode, useState } from 'react';
import { api } from '../../api/client';
import { useAction } from '../../api/use-action';
import { count } from '../../text/words';
import { CodeBlock } from '../../ui/CodeBlock';
import { Dialog } from '../../ui/Dialog';
import { Notice } from '../../ui/Notice';

export function ImportDialog({ file, onClose }: { file: File; onClose: () => void }): ReactNode {
  const [force, setForce] = useState(false);
  const importing = useAction(async () =>
    api().call('importEventTypes', { query: { force }, body: await file.text() }),
  );
  const result = importing.data;
  if (result) {
    return (
      <Dialog title={`Import ${file.name}`} onClose={onClose}>
        <Notice tone="good">Imported {count(result.imported.length, 'event type')}.</Notice>
        {result.warnings.length > 0 && <CodeBlock title="Left out" text={result.warnings.join('\n')} />}
      </Dialog>
    );
  }
  return (
    <Dialog
      title={`Import ${file.name}`}
      onClose={onClose}
      state={importing}
      submit={{ label: 'Import', run: importing.mutate }}
    >
      <Text>The webhooks of this OpenAPI document are added, and replace types of the same name.</Text>
      <Checkbox
        label="Even where that may break subscribers"
        checked={force}
        onChange={(event) => setForce(event.target.checked)}
      />
    </Dialog>
  );
}
