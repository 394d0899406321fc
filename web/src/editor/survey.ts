import { type ChangeDesc, StateEffect, StateField } from "@codemirror/state";
import type { Survey } from "../routes";

/** The engine's account of a text that has had the changes `since`. */
export const surveyed = StateEffect.define<{ survey: Survey; since: ChangeDesc }>();

/** The latest survey. Its positions are not kept up to date; the decorations' are. */
export const lastSurvey = StateField.define<Survey>({
  create: () => ({ markers: [], unclosed: [], flaws: [], reviews: [], suggestions: [] }),
  update: (survey, { effects }) => effects.find((effect) => effect.is(surveyed))?.value.survey ?? survey,
});
