package ai.rondo.internal.csv;

import java.util.Optional;

/**
 * What the user says about how a file is written. Whatever is left empty is worked out from it.
 *
 * @param delimiter what separates cells
 * @param decimalMark what precedes a number's fraction
 * @param header whether a row of names precedes the data
 */
public record Hints(
    Optional<Character> delimiter, Optional<DecimalMark> decimalMark, Optional<Boolean> header) {}
