/** The bot's own files and folders, which no skill may read or write. */
export interface OwnFiles {
  all: string[];
  /** Those among them that hold only the bot's code and its libraries. */
  code: string[];
  /** Those that hold the team's skills. */
  skills: string[];
}
