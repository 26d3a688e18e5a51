include(GNUInstallDirs)

set(appId org.chargeonce.ChargeOnce)
set(share ${CMAKE_INSTALL_DATADIR})
set(docs ${share}/doc/chargeonce)

install(TARGETS chargeonce chargeonce-cli)
install(FILES system/${appId}.desktop DESTINATION ${share}/applications)
install(FILES system/${appId}.metainfo.xml DESTINATION ${share}/metainfo)
install(FILES ../resources/icons/chargeonce.svg DESTINATION ${share}/icons/hicolor/scalable/apps RENAME ${appId}.svg)
install(FILES ../resources/pay-button/pay-button.js DESTINATION ${share}/chargeonce)
install(FILES system/chargeonce-gateway.service DESTINATION lib/systemd/system)
install(FILES system/chargeonce.sysusers DESTINATION lib/sysusers.d RENAME chargeonce.conf)
install(FILES system/chargeonce.tmpfiles DESTINATION lib/tmpfiles.d RENAME chargeonce.conf)
install(FILES ../README.md deb/copyright DESTINATION ${docs})
install(DIRECTORY ../docs DESTINATION ${docs})

set(generated ${CMAKE_CURRENT_BINARY_DIR}/changelog.gz)
add_custom_command(OUTPUT ${generated} DEPENDS ../CHANGELOG.md
                   COMMAND gzip -9nc ${PROJECT_SOURCE_DIR}/CHANGELOG.md > ${generated})
install(FILES ${generated} DESTINATION ${docs})

foreach(program chargeonce chargeonce-cli)
  install(FILES system/completion.bash DESTINATION ${share}/bash-completion/completions RENAME ${program})
  set(page ${CMAKE_CURRENT_BINARY_DIR}/${program}.1.gz)
  add_custom_command(OUTPUT ${page} DEPENDS ${program} man-page.sh
                     COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/man-page.sh $<TARGET_FILE:${program}> ${page})
  install(FILES ${page} DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)
  list(APPEND generated ${page})
endforeach()
add_custom_target(manual ALL DEPENDS ${generated})

set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_NAME chargeonce)
set(CPACK_PACKAGE_CONTACT "ChargeOnce maintainers <chargeonce@example.org>" CACHE STRING "The package's maintainer")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "find, repair and prevent double charges in Paystack shops")
set(CPACK_PACKAGE_DESCRIPTION
    "ChargeOnce compares a shop's orders with its Paystack account. Its desktop
console shows who was charged twice and who paid and got nothing, repairs
that safely, and reconciles a period for finance. Its command line does the
same without a window, and runs a gateway that prevents those faults.")
set(CPACK_STRIP_FILES ON)
set(CPACK_INSTALL_DEFAULT_DIRECTORY_PERMISSIONS OWNER_READ OWNER_WRITE OWNER_EXECUTE GROUP_READ GROUP_EXECUTE
    WORLD_READ WORLD_EXECUTE)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION misc)
# dpkg-shlibdeps finds the linked libraries, the three database clients among them. These are loaded at run time.
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_DEPENDS
    "ca-certificates, fonts-dejavu-core, fonts-inter, qt6-qpa-plugins, tzdata, systemd | systemd-sysusers, \
systemd | systemd-tmpfiles")
set(CPACK_DEBIAN_PACKAGE_SUGGESTS "bash-completion, gnome-keyring | kwalletmanager, qt6-wayland")
set(CPACK_DEBIAN_PACKAGE_CONTROL_EXTRA ${CMAKE_CURRENT_SOURCE_DIR}/deb/postinst ${CMAKE_CURRENT_SOURCE_DIR}/deb/prerm)
set(CPACK_DEBIAN_PACKAGE_CONTROL_STRICT_PERMISSION ON)
include(CPack)
