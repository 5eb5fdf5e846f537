// Finds lines that end in whitespace, in every text file.

export const checkWhitespace = (repository) =>
  repository.files.flatMap((path) => {
    const text = repository.read(path);
    if (text.includes("\0")) return [];
    return text
      .split("\n")
      .flatMap((line, index) =>
        /[ \t\r]$/.test(line) ? `${path}:${index + 1}: trailing whitespace` : [],
      );
  });
