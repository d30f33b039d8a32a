// Capy as a tool in an agent's loop. `ask` is your model: it takes the messages so far and gives a script.
import { CapyError } from "capy";

/**
 * @param {import("capy").Library} library
 * @param {string} task
 * @param {(messages: {role: string, content: string}[]) => Promise<string>} ask
 */
export async function generate(library, task, ask, tries = 3) {
  const messages = [
    { role: "system", content: `Answer with a script and nothing else.\n\n${library.brief()}` },
    { role: "user", content: task },
  ];
  for (let left = tries; ; left--) {
    const script = await ask(messages);
    try {
      return library.run(script);
    } catch (error) {
      if (!(error instanceof CapyError) || left <= 1) throw error;
      messages.push({ role: "assistant", content: script }, { role: "user", content: error.message });
    }
  }
}
