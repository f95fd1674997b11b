/* commands.h: the verbs of `bounce`. Each takes the arguments from its own name on, and returns
 * the exit status. */
#pragma once

int bn_command_serve(int argc, char **argv);
int bn_command_render(int argc, char **argv);
int bn_command_measure(int argc, char **argv);
int bn_command_info(int argc, char **argv);
int bn_command_backup(int argc, char **argv);
int bn_command_restore(int argc, char **argv);
