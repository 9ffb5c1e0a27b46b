// What a conversation answers with. Each change is stored, in order, and then announced as "change".

const NO_OPTIONS = { models: [], agents: [], presets: [], depths: [] };
const NOTHING_PICKED = {
  model: null,
  depth: null,
  agent: null,
  isCouncil: false,
  members: [],
  presetId: null,
  /** False while the council or the single model is only what the defaults come to. */
  isPicked: false,
};

export class Selection extends EventTarget {
  options = NO_OPTIONS;
  state = NOTHING_PICKED;
  /** The server's word on the stored pick: its `outcome`, `origin`, `caveat` and `problem`. */
  view = null;
  #names = new Map();
  #work = Promise.resolve();
  #path;
  #unsaved = null;

  constructor(api) {
    super();
    this.api = api;
  }

  open(path) {
    this.#path = path;
    this.#unsaved = this.view = null;
    this.state = NOTHING_PICKED;
    this.refresh();
  }

  /** Catches up with what other people and other tabs have changed. */
  refresh() {
    const path = this.#path;
    return this.#inTurn(async () => {
      const [options, view] = await Promise.all([this.api.get("options"), this.api.get(path)]);
      this.options = options;
      const offers = [...options.models, ...options.agents];
      this.#names = new Map(offers.map(({ member, name }) => [member, name]));
      if (path === this.#path && !this.#unsaved) this.#adopt(view);
    });
  }

  change(changes) {
    const [path, state] = [this.#path, { ...this.state, ...changes }];
    this.state = this.#unsaved = state;
    this.dispatchEvent(new Event("change"));
    if (this.hasTooFew) return this.#work;
    const choice = this.#choice();
    return this.#inTurn(async () => {
      const view = await this.api.call("PUT", path, choice);
      if (this.#unsaved !== state) return;
      this.#unsaved = null;
      this.#adopt(view);
    });
  }

  /** Resolves once the server has what the picker shows, and otherwise throws why it has not. */
  async ready() {
    await this.#work;
    if (this.hasTooFew) throw new Error(this.options.too_few_seats);
    if (this.#unsaved) await this.change({});
    if (this.#unsaved) throw new Error(this.view?.problem?.message);
  }

  setCouncil(isCouncil) {
    const isModel = (member) => this.options.models.some((each) => each.member === member);
    const fallback = this.state.members.find(isModel) ?? this.options.models[0]?.member;
    this.change({
      isCouncil,
      isPicked: true,
      model: this.state.model ?? (isCouncil ? null : fallback),
    });
  }

  /** Returns the member that had to make room, if any. */
  toggleMember(member) {
    const others = this.state.members.filter((each) => each !== member);
    const members = others.length < this.state.members.length ? others : [...others, member];
    const pushedOut = members.length > this.options.most_seats ? members.shift() : null;
    this.change({ members, presetId: null, isPicked: true });
    return pushedOut;
  }

  usePreset(preset) {
    const members = preset.seats.map((seat) => seat.member);
    return this.change({ isCouncil: true, isPicked: true, presetId: preset.id, members });
  }

  get preset() {
    return this.options.presets.find((each) => each.id === this.state.presetId);
  }

  /** The members that would sit. The others stay listed, so that updating a preset keeps them. */
  get seated() {
    const isSetAside = (member) =>
      this.preset?.seats.find((seat) => seat.member === member)?.set_aside;
    return this.state.members.filter((member) => this.#names.has(member) && !isSetAside(member));
  }

  get hasTooFew() {
    const { isCouncil, isPicked, presetId } = this.state;
    return isCouncil && isPicked && !presetId && this.seated.length < this.options.fewest_seats;
  }

  nameOf(member) {
    return this.#names.get(member) ?? member;
  }

  #choice() {
    const { model, depth, agent, isCouncil, isPicked, presetId } = this.state;
    if (!isCouncil) return { depth, agent, model: isPicked ? model : null };
    const council = presetId ? { council: presetId } : { members: this.seated };
    return { depth, agent, lead: model, ...(isPicked && council) };
  }

  #adopt(view) {
    const { choice, outcome, problem } = (this.view = view);
    const isPicked = Boolean(choice.model || choice.council || choice.members.length);
    const source = isPicked ? choice : outcome;
    const preset = this.options.presets.find((each) => each.id === source.council);
    const members = preset?.seats.map((seat) => seat.member) ?? source.members;
    const isCouncil =
      Boolean(source.council) || members.length > 0 || problem?.code === "not_in_plan";
    const model = choice.model ?? choice.lead;
    this.state = {
      ...this.state,
      isPicked,
      isCouncil,
      model,
      depth: choice.depth,
      agent: choice.agent,
    };
    // With Council off the members are remembered, for when it is turned on again.
    if (isCouncil) Object.assign(this.state, { presetId: preset?.id ?? null, members });
  }

  #inTurn(work) {
    const failed = (problem) => (this.view = { ...this.view, problem });
    const announce = () => this.dispatchEvent(new Event("change"));
    return (this.#work = this.#work.then(work).catch(failed).then(announce));
  }
}
