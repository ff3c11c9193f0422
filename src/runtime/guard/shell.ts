// Splits a Bash script into its simple commands, those in subshells and substitutions included.
import { Unparsable, WordReader } from "./words.ts";

export interface Command {
  /** The program and its arguments, with no quotes, leading assignments or redirections. */
  words: string[];
  /** The files that its redirections write to. */
  writes: string[];
  /** Its heredoc or here-string. */
  input?: string;
  pipedFrom?: Command;
}

interface Heredoc {
  command: Command;
  delimiter: string;
  expands: boolean;
  stripsTabs: boolean;
}

const BLANKS = /(?:[ \t]|\\\n)*(?:#[^\n]*)?/y;
const REDIRECTION = /(?:\d*(?:<<<|<<-?|<[>&]|>[>|&]|[<>](?!\())|&>>?)/y;
const ASSIGNMENT = /^[A-Za-z_]\w*(?:\[[^\]]*\])?\+?=/;
/** Reserved words that a command may follow at once. */
const OPENER =
  /(?:if|then|elif|else|while|until|do|coproc|[!{]|time(?=\s+[{(])|function[ \t]+[^\s(]+|for[ \t]+\w+[ \t]+do)(?=[\s(])/y;

class ScriptReader extends WordReader {
  readonly commands: Command[] = [];
  private heredocs: Heredoc[] = [];

  override list(closer?: ")"): void {
    let openCases = 0;
    let pipedFrom: Command | undefined;
    for (this.skipLines(); this.next; this.skipLines()) {
      if (this.skip(")")) {
        if (closer) return;
        throw new Unparsable("nothing to close");
      }
      if (this.take(/case(?=[ \t])/y)) {
        openCases++;
        this.caseSubject();
        this.casePatterns();
      } else if (openCases > 0 && this.take(/;;&?|;&/y)) this.casePatterns();
      else if (openCases > 0 && this.take(/esac\b/y)) openCases--;
      else if (this.take(/&&|\|\||;|&(?!>)/y)) pipedFrom = undefined;
      else if (this.take(/\|&?/y)) continue;
      else if (this.take(/\[\[(?=\s)/y)) this.condition();
      else if (this.take(OPENER) || this.arithmetic()) continue;
      else if (this.skip("(")) this.nested(() => this.list(")"));
      else {
        const command = this.command(pipedFrom);
        pipedFrom = this.next === "|" ? command : undefined;
      }
    }
    if (closer) throw new Unparsable("left open");
  }

  private command(pipedFrom: Command | undefined): Command {
    const command: Command = { words: [], writes: [], pipedFrom };
    for (;; this.take(BLANKS)) {
      const [start, operator] = [this.at, this.take(REDIRECTION)];
      if (operator) this.redirect(command, operator.replace(/^\d+/, ""));
      else if ("\n;&|()".includes(this.next)) break;
      else {
        const word = this.word();
        if (command.words.length > 0 || !ASSIGNMENT.test(this.text.slice(start, this.at))) command.words.push(word);
      }
    }
    // `name()` defines a function, and runs nothing by that name.
    if (!this.take(/\([ \t]*\)/y)) this.commands.push(command);
    return command;
  }

  private redirect(command: Command, operator: string): void {
    this.take(BLANKS);
    const [start, target] = [this.at, this.word()];
    if (operator === "<<<") command.input = target;
    else if (operator.startsWith("<<")) {
      const expands = !/["'\\]/.test(this.text.slice(start, this.at));
      this.heredocs.push({ command, delimiter: target, expands, stripsTabs: operator === "<<-" });
    } else if (operator.includes(">") && !(operator === ">&" && /^\d*-?$/.test(target))) command.writes.push(target);
  }

  /** Passes over blanks, comments and line ends, and the heredocs that start after one. */
  private skipLines(): void {
    for (this.take(BLANKS); this.skip("\n"); this.take(BLANKS)) {
      for (const heredoc of this.heredocs.splice(0)) this.heredocBody(heredoc);
    }
  }

  private heredocBody({ command, delimiter, expands, stripsTabs }: Heredoc): void {
    let body = "";
    while (this.next) {
      if (stripsTabs) this.take(/\t*/y);
      const line = this.take(/[^\n]*/y);
      this.skip("\n");
      if (line === delimiter) break;
      body += `${line}\n`;
    }
    if (expands) this.within(body, () => command.input = this.expanding());
    else command.input = body;
  }

  private caseSubject(): void {
    this.take(BLANKS);
    this.word();
    this.skipLines();
    if (!this.skip("in")) throw new Unparsable("`in` is missing");
  }

  private casePatterns(): void {
    this.skipLines();
    if (this.take(/(?=esac\b)/y) !== undefined) return;
    this.skip("(");
    do {
      this.take(BLANKS);
      this.word();
      this.take(BLANKS);
    } while (this.skip("|"));
    if (!this.skip(")")) throw new Unparsable("a pattern is left open");
  }

  /** Inside `[[ ]]`, `>` compares and `&&` starts no command. */
  private condition(): void {
    while (!this.take(/\s\]\]/y)) this.piece();
  }
}

/** A script that cannot be parsed has no commands. */
export function commandsOf(script: string): Command[] {
  const reader = new ScriptReader(script);
  try {
    reader.list();
  } catch (error) {
    if (error instanceof Unparsable) return [];
    throw error;
  }
  return reader.commands;
}
