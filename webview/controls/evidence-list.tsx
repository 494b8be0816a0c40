import type { VNode } from 'preact';
import type { FindingEvidence } from '../../src/engine/model/finding.ts';
import { VERDICT_LOOKS } from '../looks.ts';
import { Icon, type Look } from './icon.tsx';
import { Link } from './link.tsx';

interface Props {
  evidence: readonly FindingEvidence[];
  /** The mark of a line that raises no objection. */
  plain?: Look;
  onOpen?: (index: number) => void;
}

export function EvidenceList({ evidence, plain = { icon: 'check', tone: 'quiet' }, onOpen }: Props): VNode {
  return (
    <ul class="evidence">
      {evidence.map(({ check, found, source, verdict, location }, index) => (
        <li key={index}>
          <Icon {...(verdict ? VERDICT_LOOKS[verdict] : plain)} />
          <div>
            <div class="evidence-head">
              <strong>{verdict ? `${check}: ${verdict}` : check}</strong>
              {location && onOpen ? (
                <Link onClick={() => onOpen(index)}>{`${location.file.replace(/.*[\\/]/, '')}:${location.line}`}</Link>
              ) : (
                <span class="quiet">{source}</span>
              )}
            </div>
            {found}
          </div>
        </li>
      ))}
    </ul>
  );
}
