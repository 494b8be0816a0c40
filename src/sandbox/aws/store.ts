import {
  idOf,
  instanceState,
  isOfType,
  transitionReason,
  type Ec2Instance,
  type Ec2Resource,
  type Ec2Type,
  type Ec2Types,
} from './resources.ts';

/** The resources of one account. Attachments are kept on the interface or volume, and instances are shown with theirs. */
export class Ec2Store {
  readonly resources = new Map<string, Ec2Resource>();
  /** How long an instance stays `shutting-down`. */
  shutdownMs = 0;
  readonly #terminatedAtMs = new Map<string, number>();

  list<Type extends Ec2Type>(type: Type): Ec2Types[Type][] {
    this.settle();
    return (type === 'instance' ? this.#instancesWithParts() : this.#all(type)) as Ec2Types[Type][];
  }

  terminate(id: string): Ec2Instance['State'] {
    const instance = this.resources.get(id) as Ec2Instance;
    if (instance.State.Name === 'terminated' || this.#terminatedAtMs.has(id)) return instance.State;
    instance.State = instanceState('shutting-down');
    instance.StateTransitionReason = transitionReason(Date.now());
    this.#terminatedAtMs.set(id, Date.now() + this.shutdownMs);
    return instance.State;
  }

  /** Finishes the shutdowns that are due. */
  settle(): void {
    for (const [id, atMs] of this.#terminatedAtMs) {
      if (atMs > Date.now()) continue;
      this.#terminatedAtMs.delete(id);
      const instance = this.resources.get(id);
      const ended = { State: instanceState('terminated'), VpcId: undefined, SubnetId: undefined, PrivateDnsName: '' };
      if (instance) Object.assign(instance, ended);
      this.#releaseParts(id);
    }
  }

  #releaseParts(instanceId: string): void {
    for (const eni of this.#all('eni').filter(({ Attachment }) => Attachment?.InstanceId === instanceId)) {
      if (eni.Attachment?.DeleteOnTermination) this.resources.delete(idOf(eni));
      else Object.assign(eni, { Status: 'available', Attachment: undefined });
    }
    for (const volume of this.#all('volume').filter(({ Attachments }) => Attachments[0]?.InstanceId === instanceId)) {
      if (volume.Attachments[0]?.DeleteOnTermination) this.resources.delete(idOf(volume));
      else Object.assign(volume, { State: 'available', Attachments: [] });
    }
  }

  #instancesWithParts(): Ec2Instance[] {
    const shown = new Map(
      this.#all('instance').map((instance) => [
        instance.InstanceId,
        { ...instance, NetworkInterfaces: [] as object[], BlockDeviceMappings: [] as object[] },
      ]),
    );
    for (const { NetworkInterfaceId, OwnerId, SubnetId, Attachment } of this.#all('eni')) {
      if (!Attachment) continue;
      const { InstanceId, AttachTime, DeleteOnTermination } = Attachment;
      shown.get(InstanceId)?.NetworkInterfaces.push({
        NetworkInterfaceId,
        OwnerId,
        SubnetId,
        Attachment: { AttachTime, DeleteOnTermination },
      });
    }
    for (const { VolumeId, Attachments } of this.#all('volume')) {
      for (const { InstanceId, Device, AttachTime, DeleteOnTermination } of Attachments) {
        shown
          .get(InstanceId)
          ?.BlockDeviceMappings.push({ DeviceName: Device, Ebs: { VolumeId, AttachTime, DeleteOnTermination } });
      }
    }
    return [...shown.values()];
  }

  #all<Type extends Ec2Type>(type: Type): Ec2Types[Type][] {
    return [...this.resources].flatMap(([id, resource]) => (isOfType(id, type) ? [resource as Ec2Types[Type]] : []));
  }
}
