chargeonce_sources(sources .)
add_library(chargeonce_ui STATIC ${sources})
set_target_properties(chargeonce_ui PROPERTIES AUTOMOC ON)
target_precompile_headers(chargeonce_ui PRIVATE ${CHARGEONCE_COMMON_HEADERS} <QApplication> <QBoxLayout> <QComboBox>
                          <QDialog> <QLabel> <QLineEdit> <QPainter> <QPushButton> <QStackedWidget>
                          <QStyledItemDelegate> <QTableView> <QTimer> <condition_variable> <deque> <tl/expected.hpp>)
target_link_libraries(chargeonce_ui PUBLIC chargeonce_models Qt6::Widgets PRIVATE Qt6::Charts Qt6::Svg
                      $<LINK_ONLY:Qt6::DBus>)

file(GLOB icons CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/resources/icons/*.svg)
qt_add_resources(chargeonce_ui theme PREFIX / BASE ${PROJECT_SOURCE_DIR}/resources
                 FILES ${icons} ${PROJECT_SOURCE_DIR}/resources/theme.qss)
