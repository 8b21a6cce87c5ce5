package ai.rondo.cli;

import org.apache.commons.cli.Option;

/** An option whose value is a path. Only such options yield one, so none escapes the guard. */
final class FileOption extends Option {
  private static final long serialVersionUID = 1L;

  final FileGuard.Access access;

  FileOption(FileGuard.Access access, String name, String value, String description) {
    super(null, name, true, description);
    setArgName(value);
    this.access = access;
  }
}
