/* data_folder.h: where scenes are kept when --data does not say. */
#pragma once

/* The caller frees it. Exits if the user has no home. */
char *bn_default_data_folder(void);
