/** Reads tables of numbers as people and spreadsheets save them, and never guesses silently. */
@NullMarked
package ai.rondo.internal.csv;

import org.jspecify.annotations.NullMarked;
