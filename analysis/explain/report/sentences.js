// A decision in words.

const NOTABLE = 0.15; // the least change of score that is worth a clause
const STRONG = 0.5; // and the least that is worth a paragraph, if it changes no decision

const hasTwin = (role, item) =>
  role.candidates.some((other) => other !== item && words(role, other).toLowerCase() === words(role, item).toLowerCase());
const quoted = (role, item) => `“${shortened(words(role, item), 60)}”`;

function label(role, item) {
  if (item === role.none) return "no link";
  return quoted(role, item) + (hasTwin(role, item) ? ` (rank ${item.rank})` : "");
}

function whereabouts({ away }) {
  const count = Math.abs(away);
  return count ? `${count} sentence${count > 1 ? "s" : ""} ${away < 0 ? "before" : "after"}` : "same sentence";
}

function decisionSentence(role) {
  const best = role.candidates[0];
  const subject = `The role “${role.name}” of ${quoted(role, role)}`;
  if (!best) return `${subject} is not linked: ${role.reason}.`;
  const [p, threshold] = [percent(best.p), percent(role.threshold)];
  if (!role.linked) {
    return `${subject} is not linked (${role.reason}). The best candidate, ${label(role, best)}, has ${p}, and a link needs ${best.p >= role.threshold ? "50% to share a filler" : threshold}.`;
  }
  const linked = `${subject} is linked to ${label(role, best)}, the likeliest candidate, at ${p}.`;
  return role.none.p > best.p
    ? `${linked} No link is likelier still (${percent(role.none.p)}), but a link needs only ${threshold}, because a missed filler is an error too.`
    : `${linked} A link needs ${threshold}.`;
}

// The two submodels that help a candidate most, and the two that hurt it most.
function reasonsSentence(role, item) {
  const clause = (name, sign) => {
    const { helps, hurts } = data.accounts[name];
    if (role.negative.includes(name)) return `${sign > 0 ? hurts : helps} (${readable(name)}, whose weight here is negative)`;
    return `${sign > 0 ? helps : hurts} (${readable(name)})`;
  };
  const side = (sign) => data.submodels
    .map((name, n) => [name, (sign * item.score[n]) / data.unit])
    .filter(([, value]) => value >= NOTABLE)
    .sort((a, b) => b[1] - a[1])
    .slice(0, 2)
    .map(([name]) => clause(name, sign))
    .join(", and ");
  const [helps, hurts] = [side(1), side(-1)];
  if (!helps && !hurts) return `No submodel finds ${label(role, item)} far from average.`;
  return [helps && `For ${label(role, item)}: ${helps}.`, hurts && `Against ${helps ? "it" : label(role, item)}: ${hurts}.`].join(" ").trim();
}

// What rival roles did to the selected candidate, and to the one that would have won without them.
function exclusionSentences(role, chosen) {
  const [best] = role.candidates;
  if (!best?.uncontested) return [];
  const first = role.candidates.reduce((a, b) => (b.uncontested.p > a.uncontested.p ? b : a));
  const wouldLink = first.uncontested.p >= role.threshold;
  const changed = wouldLink !== role.linked || (wouldLink && first !== best);
  const matters = (item) =>
    item.evidence?.rival && ((item === chosen && Math.abs(item.uncontested.gain) >= STRONG) || (changed && item === first));
  const sentences = role.candidates.filter(matters).map((item) => {
    const { role: code, role_label: name, claim } = item.evidence.rival;
    const rival = `the role “${name}” (${code}) of ${quoted(role, role)}`;
    const { gain } = item.uncontested;
    return `${label(role, item)} ${claim === null ? `is already stated in ${rival}` : `may fill ${rival} instead (${percent(claim)} likely)`}, ` +
      `which ${gain < 0 ? "raises" : "lowers"} its score by ${plain(Math.abs(gain))}.`;
  });
  const otherwise = wouldLink ? `linked to ${label(role, first)}, at ${percent(first.uncontested.p)}` : "left unlinked";
  return changed ? [...sentences, `Without this step the role would be ${otherwise}.`] : sentences;
}

// What the last row of the waterfall means.
function resultSentence({ role, candidate, against, scale }, total) {
  const [one, other] = [candidate, against].map((item) => item && label(role, item));
  if (scale === "probability") {
    return capital(against ? `${one} has ${percent(candidate.p)} and ${other} has ${percent(against.p)}.` : `${one} has ${percent(candidate.p)}.`);
  }
  const times = Math.exp(Math.abs(total));
  const [ahead, behind] = total < 0 ? [other, one] : [one, other];
  const odds = `A total of ${plain(total)} means that ${ahead} is ${plain(times, times < 10 ? 1 : 0)} times as likely as ${behind}.`;
  if (!showsThreshold({ role, candidate, against, scale })) return odds;
  return `${odds} A link needs ${plain(role.needed)}, so the role is ${role.linked ? "" : "not "}linked.`;
}

const showsThreshold = ({ role, candidate, against, scale }) =>
  scale === "score" && candidate === role.candidates[0] && against === role.none && role.needed !== null;
